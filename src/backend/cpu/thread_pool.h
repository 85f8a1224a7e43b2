#pragma once

#include <cstdint>
#include <memory>

#include "base/function_ref.h"

namespace foothill::cpu {

// The calling thread and `threads - 1` helpers, which start when they are first needed and sleep
// when there is nothing to do. Callers take turns, so streams do not oversubscribe the cores.
class ThreadPool {
 public:
  using Body = FunctionRef<void(int64_t begin, int64_t end)>;

  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // Any number of threads may use this one at once.
  static ThreadPool& without_helpers();

  int threads() const { return threads_; }

  // Covers [0, count) with calls of `body`, each on at least `grain` items where there are that
  // many. Where the borders fall differs from run to run, so results must not depend on it.
  // The body must not use the pool. If it throws, so does this.
  void parallel_for(int64_t count, int64_t grain, Body body) {
    if (threads_ > 1 && count >= 2 * grain) {
      share(count, grain, body);
    } else if (count > 0) {
      body(0, count);
    }
  }

  // For the child of a fork, which has none of the helpers.
  void forget_helpers();

 private:
  class Crew;

  void share(int64_t count, int64_t grain, Body body);

  int threads_;
  std::shared_ptr<Crew> crew_;
};

}  // namespace foothill::cpu
