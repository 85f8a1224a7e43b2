// Runs a kernel's threads one at a time, each on a fiber that it leaves at a barrier or a shuffle.
// Blocks and threads go forwards and backwards in turn, so that reliance on their order shows.
#include <boost/context/fiber.hpp>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "base/float_mode.h"
#include "machine.h"

namespace emulation {
namespace {

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMaxThreads = 1024;
constexpr size_t kUsualSharedBytes = 48 << 10;
constexpr size_t kStackBytes = 128 << 10;

[[noreturn]] void abort_kernel(const char* cause) {
  std::fprintf(stderr, "emulated kernel, block %u: %s\n", blockIdx.x, cause);
  std::abort();
}

class GridRunner {
 public:
  void run(const cudaLaunchConfig_t& configuration, const std::function<void()>& thread_body) {
    const std::lock_guard lock(mutex_);
    const foothill::StandardFloatMode mode;
    body_ = &thread_body;
    const unsigned blocks = configuration.gridDim.x;
    const bool blocks_backwards = (++launches_ & 1U) != 0;
    for (unsigned block = 0; block < blocks; ++block) {
      blockIdx.x = blocks_backwards ? blocks - 1 - block : block;
      backwards_ = ((launches_ / 2 + block) & 1U) != 0;
      shared_ = std::vector<unsigned char>(configuration.dynamicSmemBytes, kGarbage);
      run_block(std::span(threads_).first(configuration.blockDim.x));
    }
  }

  unsigned char* shared_memory() { return shared_.data(); }

  int barrier(int vote) { return static_cast<int>(wait(State::kAtBarrier, vote, 0)); }
  double shuffle(double value, int mask) { return wait(State::kAtShuffle, value, mask); }

 private:
  enum class State : uint8_t { kReady, kAtBarrier, kAtShuffle, kDone };

  struct Thread {
    boost::context::fiber fiber;
    State state;
    double given;
    int mask;
    double received;
  };

  static bool all_are(std::span<Thread> threads, State state) {
    return std::all_of(threads.begin(), threads.end(),
                       [state](const Thread& thread) { return thread.state == state; });
  }

  void run_block(std::span<Thread> threads) {
    const auto select = [&](unsigned turn) -> Thread& {
      threadIdx.x = backwards_ ? threads.size() - 1 - turn : turn;
      return threads[threadIdx.x];
    };
    for (Thread& thread : threads) thread.state = State::kReady;
    Thread& first = select(0);
    resume(first);
    if (first.state == State::kDone) {
      // Then no thread may wait, and none needs a fiber.
      for (unsigned turn = 1; turn < threads.size(); ++turn) {
        select(turn);
        (*body_)();
      }
      return;
    }
    do {
      for (unsigned turn = 0; turn < threads.size(); ++turn) {
        if (Thread& thread = select(turn); thread.state == State::kReady) resume(thread);
      }
    } while (exchange_in_warps(threads) || pass_barrier(threads));
    if (!all_are(threads, State::kDone)) abort_kernel("its threads wait at different places");
  }

  static bool exchange_in_warps(std::span<Thread> threads) {
    bool any = false;
    for (size_t first = 0; first + kWarpSize <= threads.size(); first += kWarpSize) {
      const std::span<Thread> warp = threads.subspan(first, kWarpSize);
      if (!all_are(warp, State::kAtShuffle)) continue;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        warp[lane].received = warp[(lane ^ warp[lane].mask) % kWarpSize].given;
        warp[lane].state = State::kReady;
      }
      any = true;
    }
    return any;
  }

  static bool pass_barrier(std::span<Thread> threads) {
    if (!all_are(threads, State::kAtBarrier)) return false;
    const bool vote = std::any_of(threads.begin(), threads.end(),
                                  [](const Thread& thread) { return thread.given != 0; });
    for (Thread& thread : threads) {
      thread.received = vote ? 1 : 0;
      thread.state = State::kReady;
    }
    return true;
  }

  // A fiber serves one kernel after another, and never ends.
  void resume(Thread& thread) {
    if (!thread.fiber) {
      thread.fiber = {std::allocator_arg, boost::context::fixedsize_stack(kStackBytes),
                      [this](boost::context::fiber&& scheduler) -> boost::context::fiber {
                        scheduler_ = std::move(scheduler);
                        while (true) {
                          (*body_)();
                          wait(State::kDone, 0, 0);
                        }
                      }};
    }
    thread.fiber = std::move(thread.fiber).resume();
  }

  double wait(State state, double given, int mask) {
    if (!scheduler_) abort_kernel("a thread waits for one that has returned");
    Thread& self = threads_[threadIdx.x];
    self.state = state;
    self.given = given;
    self.mask = mask;
    scheduler_ = std::move(scheduler_).resume();
    return self.received;
  }

  std::mutex mutex_;
  std::vector<Thread> threads_{kMaxThreads};
  boost::context::fiber scheduler_;  // Empty unless a thread is running on its fiber.
  const std::function<void()>* body_ = nullptr;
  std::vector<unsigned char> shared_;
  unsigned launches_ = 0;
  bool backwards_ = false;
};

GridRunner& runner = *new GridRunner;

std::mutex allowances_mutex;
auto& allowances = *new std::map<std::pair<const void*, int>, size_t>;

size_t allowed_shared_bytes(const void* kernel) {
  const std::lock_guard lock(allowances_mutex);
  return allowances.try_emplace({kernel, current_device()}, kUsualSharedBytes).first->second;
}

}  // namespace

unsigned char* shared_memory() { return runner.shared_memory(); }

cudaError_t allow_shared_bytes(const void* kernel, int bytes) {
  if (bytes > kMaxSharedBytes) return cudaErrorInvalidValue;
  const std::lock_guard lock(allowances_mutex);
  allowances[{kernel, current_device()}] = bytes;
  return cudaSuccess;
}

cudaError_t launch(const cudaLaunchConfig_t& configuration, const void* kernel, int max_threads,
                   std::function<void()> thread_body) {
  const auto within = [](const dim3& size, unsigned most) {
    return size.x >= 1 && size.x <= most && size.y == 1 && size.z == 1;
  };
  if (!within(configuration.gridDim, kMaxBlocks) ||
      !within(configuration.blockDim, std::min<unsigned>(max_threads, kMaxThreads)) ||
      configuration.dynamicSmemBytes > allowed_shared_bytes(kernel)) {
    return cudaErrorInvalidConfiguration;
  }
  if (configuration.stream->device != current_device()) return cudaErrorInvalidResourceHandle;
  return enqueue(configuration.stream, [configuration, body = std::move(thread_body)] {
    runner.run(configuration, body);
  });
}

}  // namespace emulation

int __syncthreads_or(int vote) { return emulation::runner.barrier(vote); }

double __shfl_xor_sync(unsigned /*lanes*/, double value, int mask) {
  return emulation::runner.shuffle(value, mask);
}
