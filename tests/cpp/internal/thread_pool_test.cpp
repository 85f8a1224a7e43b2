#include "backend/cpu/thread_pool.h"

#include <algorithm>
#include <array>

#include "internal/errors.h"
#include "support/processes.h"
#include "support/threads.h"

namespace foothill::test {
namespace {

using cpu::ThreadPool;

void expect_covered_once(ThreadPool& pool, int64_t count, int64_t grain) {
  std::vector<std::atomic<int>> visits(count);
  pool.parallel_for(count, grain, [&](int64_t begin, int64_t end) {
    EXPECT_GE(end - begin, std::max<int64_t>(std::min(grain, count), 1));
    for (int64_t i = begin; i < end; ++i) ++visits.at(i);
  });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), count)
      << pool.threads() << " threads, grain " << grain;
}

// Returns only if `Count` threads are in the body at once.
template <size_t Count>
void meet(ThreadPool& pool, FunctionRef<void()> then) {
  std::array<Flag, Count> arrived;
  pool.parallel_for(Count, 1, [&](int64_t begin, int64_t end) {
    ASSERT_EQ(end, begin + 1);
    arrived.at(begin).raise();
    for (Flag& other : arrived) other.wait();
    then();
  });
}

TEST(ThreadPool, CoversEachItemOnceInPiecesOfAtLeastAGrain) {
  for (const int threads : {1, 2, 3, 16}) {
    ThreadPool pool(threads);
    for (const int64_t count : {0, 1, 2, 3, 15, 16, 17, 1000, 10'007}) {
      for (const int64_t grain : {1, 2, 8, 999}) expect_covered_once(pool, count, grain);
    }
  }
}

TEST(ThreadPool, CountsBeyond32Bits) {
  ThreadPool pool(3);
  constexpr int64_t kCount = (int64_t{1} << 56) + 5;
  std::atomic<int64_t> covered = 0;
  pool.parallel_for(kCount, 3, [&](int64_t begin, int64_t end) { covered += end - begin; });
  EXPECT_EQ(covered, kCount);
}

TEST(ThreadPool, PutsAllItsThreadsToWorkInEveryJob) {
  ThreadPool pool(4);
  std::atomic<int> arrivals = 0;
  for (int job = 0; job < 200; ++job) meet<4>(pool, [&] { ++arrivals; });
  EXPECT_EQ(arrivals, 800);
}

TEST(ThreadPool, StartsHelpersOnlyWhenNeededAndEndsThem) {
  in_fresh_process({}, [] {
    const int before = thread_count();
    int with_helpers = 0;
    {
      ThreadPool pool(4);
      expect_covered_once(pool, 10, 8);
      EXPECT_EQ(thread_count(), before);
      expect_covered_once(pool, 100, 8);
      with_helpers = thread_count();
    }
    ASSERT_GE(with_helpers, before + 3);
    while (thread_count() > with_helpers - 3) std::this_thread::yield();
  });
}

TEST(ThreadPool, PassesOnAHelpersExceptionAndGoesOn) {
  ThreadPool pool(2);
  const auto throw_in_helper = [caller = std::this_thread::get_id()] {
    if (std::this_thread::get_id() != caller) throw Error(5, "from a helper");
  };
  EXPECT_TRUE(fails([&] { meet<2>(pool, throw_in_helper); }, 5, "from a helper"));
  expect_covered_once(pool, 1000, 1);
}

TEST(ThreadPool, ServesManyCallers) {
  ThreadPool pool(3);
  on_threads(4, [&](int caller) {
    for (int job = 0; job < 500; ++job) expect_covered_once(pool, 2 + (job + caller) % 90, 1);
  });
}

TEST(ThreadPool, HiresNewHelpersAfterAFork) {
  ThreadPool pool(3);
  expect_covered_once(pool, 100, 1);
  in_forked_child([&] {
    pool.forget_helpers();
    std::atomic<int> arrivals = 0;
    meet<3>(pool, [&] { ++arrivals; });
    EXPECT_EQ(arrivals, 3);
  });
}

}  // namespace
}  // namespace foothill::test
