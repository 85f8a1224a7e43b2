#include "support/processes.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/threads.h"

namespace foothill::test {

// The alarm keeps a deadlocked child from outliving the run.
int run_as_child(const std::function<void()>& body) {
  constexpr unsigned kDeadlockSeconds = 30;
  alarm(kDeadlockSeconds);
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  const int inherited = result.total_part_count();
  body();
  for (int i = inherited; i < result.total_part_count(); ++i) {
    const testing::TestPartResult& part = result.GetTestPartResult(i);
    std::fprintf(stderr, "%s:%d: %s\n", part.file_name(), part.line_number(), part.message());
  }
  return result.total_part_count() > inherited ? EXIT_FAILURE : EXIT_SUCCESS;
}

void in_fresh_process(const Environment& environment, const std::function<void()>& body) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto run = [&] {
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    std::exit(run_as_child(body));
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(EXIT_SUCCESS), "")
      << "with " << testing::PrintToString(environment);
}

int fork_child() {
  std::fflush(nullptr);
  if (kForkNeedsQuiet) await_quiet();
  return fork();
}

void in_forked_child(const std::function<void()>& body) {
  const pid_t child = fork_child();
  ASSERT_GE(child, 0);
  if (child == 0) _exit(run_as_child(body));
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the child failed");
}

}  // namespace foothill::test
