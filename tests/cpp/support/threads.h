// Ordering threads without sleeping or looking at a clock.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace foothill::test {

// Goes up once and stays up.
class Flag {
 public:
  void raise();
  void wait();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool raised_ = false;
};

// Makes a call on a thread of its own.
class Background {
 public:
  explicit Background(std::function<void()> call);
  ~Background() { join(); }

  // Waits until the call has either returned or gone to sleep, and says which.
  bool blocks() const;
  void join();

 private:
  std::atomic<int> thread_id_{0};
  std::atomic<bool> returned_{false};
  std::thread thread_;
};

inline void on_another_thread(const std::function<void()>& call) { Background(call).join(); }

// Calls body(0) to body(count - 1) at once, each on a thread of its own.
void on_threads(int count, const std::function<void(int)>& body);

// Returns once every other thread is asleep.
void await_quiet();

// How many threads the process has.
int thread_count();

}  // namespace foothill::test
