#include "out_of_memory/sweep.h"

#include <sys/mman.h>

#include <cstdlib>
#include <string>

#include "out_of_memory/shortage.h"
#include "support/processes.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace foothill::test {
namespace {

using shortage::Duration;

constexpr int64_t kNever = INT64_MAX;

aclError attempt(const Call& call) {
  const shortage::InsideCall inside;
  return call();
}

struct Outcome {
  bool struck;
  size_t result;  // A hash.
  int64_t blocks_left;
};

size_t hash_of(const Bytes& bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// In a process of its own, so that the runtime's first steps are among the points.
Outcome run(const std::function<Bytes()>& scenario, int threads, int64_t point, Duration duration) {
  static auto* const shared = static_cast<Outcome*>(
      mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  *shared = {};
  in_forked_child([&] {
    setenv("FOOTHILL_THREADS", std::to_string(threads).c_str(), 1);
    // The pool's threads never end, and what they keep depends on which of them got work.
    const bool counts_blocks = threads == 1;
    if (counts_blocks) shortage::keep_threads();
    const int64_t blocks_before = shortage::live_blocks();
    shortage::begin_at(point, duration);
    shared->result = hash_of(scenario());
    shortage::end();
    shared->struck = shortage::has_struck();
    // This also makes what the runtime keeps for good, had the shortage put that off.
    EXPECT_EQ(hash_of(scenario()), shared->result);
    if (!counts_blocks) return;
    shortage::join_kept_threads();
    shared->blocks_left = shortage::live_blocks() - blocks_before;
#ifdef __SANITIZE_ADDRESS__
    // For blocks that are not operator new's.
    EXPECT_TRUE(duration != Duration::kOneRequest || __lsan_do_recoverable_leak_check() == 0);
#endif
  });
  return *shared;
}

void sweep(const std::function<Bytes()>& scenario, int threads, Duration duration) {
  const Outcome plenty = run(scenario, threads, kNever, duration);
  int64_t point = 0;
  for (; !testing::Test::HasFailure(); ++point) {
    SCOPED_TRACE(testing::Message()
                 << threads << " threads, short "
                 << (duration == Duration::kOneRequest ? "at" : "from") << " point " << point);
    const Outcome outcome = run(scenario, threads, point, duration);
    EXPECT_EQ(outcome.result, plenty.result);
    EXPECT_EQ(outcome.blocks_left, plenty.blocks_left);
    if (!outcome.struck) break;
  }
  EXPECT_TRUE(point > 0 || testing::Test::HasFailure()) << "the allocators have not been replaced";
  std::printf("%ld points with %d threads\n", point, threads);
}

}  // namespace

bool survive(const CallSite& site, const Call& call) {
  const aclError status = attempt(call);
  if (status == ACL_SUCCESS) return true;
  shortage::end();
  const std::string message = aclGetRecentErrMsg();
  const bool is_shortage = status == ACL_ERROR_BAD_ALLOC ||
                           status == ACL_ERROR_RT_MEMORY_ALLOCATION ||
                           status == ACL_ERROR_RT_NO_STREAM_RESOURCE;
  if (!is_shortage || !shortage::has_struck() || !message.starts_with("acl")) {
    ADD_FAILURE_AT(site.file, site.line) << site.text << " gives " << status << ". " << message;
  }
  expect_status(site, call(), ACL_SUCCESS, "");
  return false;
}

void release(const CallSite& site, const Call& call) {
  expect_status(site, attempt(call), ACL_SUCCESS, "");
}

void run_queued(aclrtStream stream, const std::function<void()>& queue) {
  constexpr int32_t kLong = 60'000;  // A caller with a timeout leaves the work to the stream.
  for (bool done = false; !done && !testing::Test::HasFailure();) {
    Flag opened;
    const auto wait = [](void* flag) { static_cast<Flag*>(flag)->wait(); };
    SURVIVE(aclrtLaunchHostFunc(stream, wait, &opened));
    queue();
    opened.raise();
    done = SURVIVE(aclrtSynchronizeStreamWithTimeout(stream, kLong));
  }
}

void expect_to_survive_every_shortage(const std::function<Bytes()>& scenario) {
  sweep(scenario, 1, Duration::kOneRequest);
  sweep(scenario, 1, Duration::kUntilEnded);
  sweep(scenario, 3, Duration::kUntilEnded);
}

}  // namespace foothill::test
