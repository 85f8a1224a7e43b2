#include "backend/cpu/cpu_backend.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include "backend/cpu/huge_pages.h"

#include "backend/cpu/cpu_queue.h"
#include "backend/cpu/execute.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/shared_memory.h"
#include "backend/cpu/virtual_memory.h"
#include "base/host.h"

namespace foothill::cpu {
namespace {

// Every device is the same CPU and the same memory.
class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const Settings& settings)
      : pool_(settings.threads),
        machine_{choose_kernels(settings.simd), pool_,
                 last_level_cache_bytes(settings.threads).value_or(kUsualCacheBytes)},
        devices_(settings.devices(1)) {}

  const DeviceList& devices() override { return devices_; }
  bool can_access_peer(int /*device*/, int /*peer*/) override { return true; }
  std::string describe(int /*device*/) override {
    return std::string("CPU (") + machine_.kernels.target + ")";
  }

  std::unique_ptr<Queue> make_queue(int /*device*/) override { return make_cpu_queue(machine_); }

  int64_t capacity(int /*device*/) override { return capacity_; }
  int64_t available(int /*device*/) override { return capacity_; }
  // torch-npu relies on pinned memory of a page or more beginning at a page.
  std::byte* allocate(int64_t size, int device) override {
    const int64_t page = sysconf(_SC_PAGESIZE);
    if (device != Allocation::kHost || size < page || size >= kHugePage) {
      return allocate_memory(size);
    }
    return static_cast<std::byte*>(std::aligned_alloc(page, round_up(size, page)));
  }
  int64_t retire(const Allocation& allocation) override {
    return discard_memory(allocation.data, allocation.size);
  }
  void release(const Allocation& allocation) override {
    release_memory(allocation.data, allocation.size);
  }
  VirtualMemory* virtual_memory() override { return &virtual_memory_; }
  std::byte* host_address(std::byte* address) override { return address; }
  void share(const Allocation& allocation, const SharedPages& pages) override {
    share_memory(allocation.data, allocation.size, pages);
  }

  void copy(const Transfer& transfer) override { execute(machine_, transfer); }
  void fill(const Fill& fill) override { execute(machine_, fill); }

  ThreadPool& pool() { return pool_; }

 private:
  ThreadPool pool_;
  Machine machine_;
  DeviceList devices_;
  MovingPages virtual_memory_;
  int64_t capacity_ = usable_memory();
};

}  // namespace

Backend& cpu_backend(const Settings& settings) {
  static CpuBackend& backend = *new CpuBackend(settings);
  [[maybe_unused]] static const int handler_installed =
      pthread_atfork(nullptr, nullptr, [] { backend.pool().forget_helpers(); });
  return backend;
}

}  // namespace foothill::cpu
