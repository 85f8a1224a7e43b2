#include "backend/cuda/shutdown.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "backend/cuda/status.h"
#include "base/calls.h"
#include "base/error.h"

namespace foothill::cuda {
namespace {

constexpr int kNoGpu = -1;

// A stream may be held up for ever, and another thread may be in a long call.
constexpr auto kPatience = std::chrono::seconds(2);

constinit std::atomic<bool> is_closed{false};
constinit std::atomic<int> users{0};  // Threads.
constinit std::atomic<int> latest_gpu{0};
constinit thread_local int own_gpu = kNoGpu;
constinit thread_local bool is_parking = false;

std::mutex enrolled_mutex;
auto& enrolled = *new std::unordered_map<Parked*, std::weak_ptr<Parked>>;

std::vector<std::shared_ptr<Parked>> all_enrolled() {
  std::vector<std::shared_ptr<Parked>> all;
  const std::lock_guard lock(enrolled_mutex);
  all.reserve(enrolled.size());
  for (const auto& [object, owner] : enrolled) {
    if (std::shared_ptr<Parked> held = owner.lock()) all.push_back(std::move(held));
  }
  return all;
}

void finish_and_park() {
  const Clock::time_point deadline = Clock::now() + kPatience;
  for (const auto& object : all_enrolled()) object->finish(deadline);
  is_closed = true;
  while (users > 0 && Clock::now() < deadline + kPatience) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  is_parking = true;
  for (const auto& object : all_enrolled()) object->park();
}

constinit std::atomic<pid_t> starter{0};  // The process that started CUDA.

void handle_exit() {
  // A child cannot use its parent's CUDA, and a signal may have interrupted a lock's holder.
  const bool may_park = !is_closed && getpid() == starter && !is_in_call && own_gpu == kNoGpu;
  try {
    if (may_park) finish_and_park();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): nothing is kept then.
  }
  is_parking = false;
  is_closed = true;
}

}  // namespace

void renew_exit_handler() {
  starter = getpid();
  std::atexit(handle_exit);
}

Use::Use(int gpu) : outer_gpu_(own_gpu), is_open_(enter()) {
  if (!is_open_) {
    fail(ACL_ERROR_RT_DRV_INTERNAL_ERROR,
         "the program is ending, and CUDA has shut down; do this before it starts to exit");
  }
  if (gpu == own_gpu) return;
  if (const cudaError_t status = cudaSetDevice(gpu); status != cudaSuccess) {
    leave();
    check(status, "cudaSetDevice");
  }
  latest_gpu.store(own_gpu = gpu, std::memory_order_relaxed);
  // CUDA has now started on a GPU, and registered its own handler.
  if (starter.load(std::memory_order_relaxed) == 0) renew_exit_handler();
}

Use::Use(int gpu, std::nothrow_t /*tag*/) : outer_gpu_(own_gpu), is_open_(enter()) {
  if (is_open_ && gpu != own_gpu) disregard(cudaSetDevice(own_gpu = gpu));
}

int Use::any_gpu() { return own_gpu != kNoGpu ? own_gpu : latest_gpu.load(); }

void Use::prefer(int gpu) { latest_gpu = gpu; }

Use::~Use() {
  if (is_open_) leave();
}

bool Use::enter() {
  if (own_gpu != kNoGpu) return true;
  ++users;
  if (!is_closed || is_parking) return true;
  --users;
  return false;
}

void Use::leave() const {
  if (outer_gpu_ == kNoGpu) {
    --users;
  } else if (outer_gpu_ != own_gpu) {
    disregard(cudaSetDevice(outer_gpu_));
  }
  own_gpu = outer_gpu_;
}

void enrol_for_exit(Parked* object, std::weak_ptr<Parked> owner) {
  const std::lock_guard lock(enrolled_mutex);
  enrolled.emplace(object, std::move(owner));
}

void withdraw_from_exit(Parked* object) {
  const std::lock_guard lock(enrolled_mutex);
  enrolled.erase(object);
}

}  // namespace foothill::cuda
