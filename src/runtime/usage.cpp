#include "runtime/usage.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>

#include "runtime/backend_choice.h"

namespace foothill {
namespace {

namespace fs = std::filesystem;

constexpr const char* kName = "foothill-usage";

struct Counts {
  int64_t pid;
  std::array<int64_t, kMaxDevices> bytes;
};

// Null if the system refuses, and then npu-smi does not list the process.
Counts* make_counts() {
  const int file = memfd_create(kName, MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, sizeof(Counts)) != 0) return nullptr;
  void* mapping = mmap(nullptr, sizeof(Counts), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return mapping != MAP_FAILED ? new (mapping) Counts{getpid(), {}} : nullptr;
}

std::optional<ProcessUsage> usage_of(const fs::path& process) {
  std::error_code error;
  for (fs::directory_iterator entry(process / "fd", error); entry != end(entry);
       entry.increment(error)) {
    const std::string target = fs::read_symlink(*entry, error);
    if (!target.starts_with(std::string("/memfd:") + kName)) continue;
    Counts counts{};
    std::ifstream(entry->path()).read(reinterpret_cast<char*>(&counts), sizeof counts);
    // A forked child has its parent's file.
    if (std::to_string(counts.pid) != process.filename()) continue;
    ProcessUsage usage{static_cast<int>(counts.pid), {}, counts.bytes};
    std::ifstream name(process / "comm");
    std::getline(name, usage.name);
    return usage;
  }
  return std::nullopt;
}

}  // namespace

void publish_usage(int device, int64_t bytes) {
  static Counts* const counts = make_counts();
  if (counts == nullptr || counts->pid != getpid()) return;
  std::atomic_ref(counts->bytes[backend().devices().visible[device] % kMaxDevices]) += bytes;
}

std::vector<ProcessUsage> usage_of_processes() {
  std::vector<ProcessUsage> found;
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    if (std::optional<ProcessUsage> usage = usage_of(process)) found.push_back(std::move(*usage));
  }
  std::ranges::sort(found, {}, &ProcessUsage::pid);
  return found;
}

}  // namespace foothill
