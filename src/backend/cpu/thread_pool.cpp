#include "backend/cpu/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/deadline.h"
#include "base/float_mode.h"
#include "base/orphan.h"
#include "base/spin_lock.h"
#include "base/threads.h"

namespace foothill::cpu {
namespace {

// Waking a thread takes tens of microseconds, so one that has just worked stays up this long.
constexpr auto kSpinTime = std::chrono::microseconds(200);

// Some tens of microseconds. A call that comes during a yield is answered late.
constexpr int kSpinsBetweenYields = 512;

// A job of at most this many grains runs alone rather than wait for another stream's.
constexpr int64_t kShortJob = 16;

// Cache lines are fetched in pairs.
constexpr size_t kFalseSharingRange = 128;

// Where one thread waits for a condition that others make true.
class Waiter {
 public:
  template <class Predicate>
  void wait(const Predicate& ready) {
    if (ready()) return;
    const Clock::time_point sleep_at = Clock::now() + kSpinTime;
    do {
      for (int spins = 0; spins < kSpinsBetweenYields; ++spins) {
        if (ready()) return;
        spin_pause();
      }
      std::this_thread::yield();  // The awaited thread may be queued on this very core.
    } while (Clock::now() < sleep_at);
    std::unique_lock lock(mutex_);
    asleep_ = true;
    woken_.wait(lock, ready);
    asleep_ = false;
  }

  void wake() {
    if (!asleep_) return;
    { const std::lock_guard lock(mutex_); }
    woken_.notify_one();
  }

 private:
  std::atomic<bool> asleep_{false};
  std::mutex mutex_;
  std::condition_variable woken_;
};

// A lock that is granted in the order of asking. With a plain mutex, a busy stream would take it
// again before anybody else had woken up.
class FairLock {
 public:
  bool try_lock() {
    const std::lock_guard guard(mutex_);
    if (serving_ != next_ticket_) return false;
    ++next_ticket_;
    return true;
  }
  void lock() {
    std::unique_lock guard(mutex_);
    served_.wait(guard, [&, ticket = next_ticket_++] { return serving_ == ticket; });
  }
  void unlock() {
    const std::lock_guard guard(mutex_);
    if (++serving_ != next_ticket_) served_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable served_;
  uint64_t next_ticket_ = 0;
  uint64_t serving_ = 0;
};

}  // namespace

// Each member has a share of the job, which keeps the same data in the same core's cache from call
// to call. One that finishes early takes from the others, so nobody waits for a sleeping helper.
class ThreadPool::Crew : public std::enable_shared_from_this<Crew> {
 public:
  explicit Crew(int threads) : members_(threads) {}

  void run(int64_t count, int64_t grain, Body body) {
    const int64_t grains = floor_div(count, grain);
    std::unique_lock turn(turn_, std::try_to_lock);
    if (!turn.owns_lock()) {
      if (grains <= kShortJob) return body(0, count);
      turn.lock();
    }
    const int64_t size = hire(std::min(grains, std::ssize(members_)));
    job_ = {body, count, grain, grains, size};
    for (int64_t m = 0, next = 0; m < size; next = members_[m++].end) {
      members_[m].next.store(next, std::memory_order_relaxed);
      members_[m].end = floor_div(grains * (m + 1), size);
    }
    attendance_.store(kOpen, std::memory_order_release);
    for (int64_t m = 1; m < size; ++m) members_[m].call();
    work(0);
    attendance_ -= kOpen;
    members_[0].waiter.wait([&] { return attendance_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void dismiss() {
    dismissed_ = true;
    for (Member& member : members_) member.call();
  }

 private:
  static constexpr int kOpen = 1 << 30;

  struct alignas(kFalseSharingRange) Member {
    std::atomic<int64_t> next{0};  // In grains.
    int64_t end = 0;
    std::atomic<uint64_t> calls{0};
    alignas(kFalseSharingRange) Waiter waiter;

    void call() {
      ++calls;
      waiter.wake();
    }
  };

  struct Job {
    std::optional<Body> body;
    int64_t count;
    int64_t grain;
    int64_t grains;
    int64_t members;
  };

  // Returns how many members there are, up to `wanted`.
  int64_t hire(int64_t wanted) {
    try {
      for (; hired_ < wanted; ++hired_) {
        start_thread("foothill-pool", [crew = shared_from_this(), m = hired_] { crew->serve(m); });
      }
    } catch (const std::exception&) {
      return hired_;  // With fewer threads the work is slower, and still right.
    }
    return wanted;
  }

  void serve(int64_t m) {
    const StandardFloatMode mode;
    Member& self = members_[m];
    for (uint64_t answered = 0; !dismissed_;) {
      self.waiter.wait([&] { return self.calls != answered; });
      answered = self.calls;
      if (!enter()) continue;
      if (m < job_.members) work(m);
      if (--attendance_ == 0) members_[0].waiter.wake();
    }
  }

  bool enter() {
    int seen = kOpen;  // A guess, which spares fetching the line once to read and again to write.
    while (seen >= kOpen && !attendance_.compare_exchange_weak(seen, seen + 1)) {
    }
    return seen >= kOpen;
  }

  void work(int64_t m) {
    try {
      const Job job = job_;
      for (int64_t other = m; other < job.members; ++other) work_off(job, members_[other]);
      for (int64_t other = 0; other < m; ++other) work_off(job, members_[other]);
    } catch (...) {
      const std::lock_guard lock(failure_mutex_);
      failure_ = std::current_exception();
    }
  }

  // Long pieces first, for the prefetchers, and short ones last, for balance.
  static void work_off(const Job& job, Member& share) {
    while (true) {
      const int64_t left = share.end - share.next.load(std::memory_order_relaxed);
      if (left <= 0) return;
      const int64_t length = (left + 1) / 2;
      const int64_t begin = share.next.fetch_add(length, std::memory_order_relaxed);
      if (begin >= share.end) return;
      const int64_t end = std::min(begin + length, share.end);
      (*job.body)(begin * job.grain, end == job.grains ? job.count : end * job.grain);
    }
  }

  // Grouped by who writes them, since every cache line that changes cores delays a short job.
  std::vector<Member> members_;  // The first is whoever calls.
  std::atomic<bool> dismissed_{false};
  std::mutex failure_mutex_;
  std::exception_ptr failure_;

  alignas(kFalseSharingRange) FairLock turn_;
  int64_t hired_ = 1;

  alignas(kFalseSharingRange) Job job_{};
  std::atomic<int> attendance_{0};  // kOpen while helpers may join, plus those at work.
};

ThreadPool::ThreadPool(int threads) : threads_(threads), crew_(std::make_shared<Crew>(threads)) {}

ThreadPool::~ThreadPool() { crew_->dismiss(); }

ThreadPool& ThreadPool::without_helpers() {
  static auto* const pool = new ThreadPool(1);  // Kernels may run in an exit handler.
  return *pool;
}

void ThreadPool::share(int64_t count, int64_t grain, Body body) { crew_->run(count, grain, body); }

void ThreadPool::forget_helpers() {
  // The old crew is leaked: its locks may be held by threads that no longer exist.
  orphan(crew_);
  crew_ = std::make_shared<Crew>(threads_);
}

}  // namespace foothill::cpu
