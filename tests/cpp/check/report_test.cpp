// How findings are told: call sites, repeats, files, statuses and child processes.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "check/checked_run.h"
#include "support/files.h"

namespace foothill::test {
namespace {

const Lines kError{"error out-of-bounds"};

constexpr int kLineOfError = __LINE__ + 2;
[[gnu::noinline]] void make_error(Client& client) {
  EXPECT_NE(aclrtMemset(client.allocate(8), 9, 0, 9), ACL_SUCCESS);
}

void make_warning(Client& /*client*/) { allocate_device(8); }

void make_hostile_error(Client& client);

TEST(Report, GivesTheProgramsOwnLine) {
  const Report report = run_checked(make_error);
  EXPECT_TRUE(report.field("/calls/0/stack/0/module").ends_with("check_tests"));
#ifdef FOOTHILL_HAS_LIBBACKTRACE
  EXPECT_TRUE(report.says("report_test.cpp:" + std::to_string(kLineOfError) + " in "))
      << report.text;
  EXPECT_EQ(report.field("/calls/0/stack/0/line"), std::to_string(kLineOfError));
  EXPECT_NE(report.field("/calls/0/stack/0/function").find("make_error"), std::string::npos);
#endif
}

TEST(Report, CountsRepeatsAndTellsPlacesApart) {
  const Report report = run_checked([](Client& client) {
    for (int i = 0; i < 50; ++i) make_error(client);
    make_error(client);
  });
  EXPECT_EQ(report.ledger, Lines(2, kError[0]));
  EXPECT_TRUE(
      report.says("had 2 errors and 0 warnings\n  finding 1 (out-of-bounds) happened 50 times\n"))
      << report.text;
  ASSERT_EQ(report.json.size(), 3U);
  EXPECT_EQ(report.field("/type", 2), "repeats");
  EXPECT_EQ(report.field("/count", 2), "50");
}

TEST(Report, KeepsUsersTextAsText) {
  const Report report = run_checked(make_hostile_error);
  ASSERT_EQ(report.json.size(), 1U);
  EXPECT_EQ(report.text.find('\x1B'), std::string::npos);
#ifdef FOOTHILL_HAS_LIBBACKTRACE
  EXPECT_TRUE(report.says("{}%s\\x1b[2J")) << report.text;
  EXPECT_TRUE(report.field("/calls/0/stack/0/file").ends_with("{}%s\x1B[2J文.cpp"));
#endif
}

TEST(Status, TellsOfErrorsAndIfStrictOfWarnings) {
  EXPECT_EQ(run_checked(make_error).status, 66);
  EXPECT_EQ(run_checked(make_warning).status, 0);
  EXPECT_EQ(run_checked(make_warning, {{"FOOTHILL_CHECK_STRICT", "1"}}).status, 66);
  expect_quiet([](Client& client) { ones(client); }, {{"FOOTHILL_CHECK_STRICT", "1"}});
  expect_quiet(make_error, {{"FOOTHILL_CHECK", "0"}});
}

TEST(Status, OfAFailingProgramIsKept) {
  const Report report = run_checked([](Client& client) {
    make_error(client);
    std::exit(3);
  });
  EXPECT_EQ(report.status, 3);
}

TEST(Status, IsChangedWithoutLosingBufferedOutput) {
  const Report report = run_checked([](Client& client) {
    make_error(client);
    std::fputs("last words", fdopen(dup(STDERR_FILENO), "a"));
  });
  EXPECT_EQ(report.status, 66);
  EXPECT_TRUE(report.says("last words"));
}

TEST(Files, SurviveACrashAndAChangeOfDirectory) {
  const TemporaryFolder folder;
  const Report report = run_program(
      [&] {
        ASSERT_EQ(chdir(folder.path().c_str()), 0);
        Client client;
        ASSERT_EQ(chdir("/"), 0);
        make_error(client);
        raise(SIGKILL);
      },
      {{"FOOTHILL_CHECK_JSON", "found"}});
  EXPECT_EQ(report.status, 128 + SIGKILL);
  EXPECT_EQ(report.ledger, kError);
  EXPECT_GT(std::filesystem::file_size(folder.path() + "/found"), 0U);
}

TEST(Files, ThatCannotBeUsedFailEveryCall) {
  const TemporaryFolder folder;
  for (const auto& [setting, cause] : std::vector<std::pair<Environment, const char*>>{
           {{{"FOOTHILL_CHECK_JSON", folder.path()}}, "FOOTHILL_CHECK_JSON"},
           {{{"FOOTHILL_CHECK_LEDGER", folder.path() + "/no/such"}}, "cannot be written"},
           {{{"FOOTHILL_CHECK_SUPPRESSIONS", folder.path()}}, "cannot be read"},
           {{{"FOOTHILL_CHECK_SUPPRESSIONS", "/dev/zero"}}, "larger than"},
           {{{"FOOTHILL_CHECK_SUPPRESSIONS", folder.write("bad", "leak\nleek\n")}}, "line 2"}}) {
    const Report report = run_program(
        [expected = cause] {
          EXPECT_REFUSED(aclInit(nullptr), ACL_ERROR_INVALID_PARAM, expected);
          EXPECT_REFUSED(aclrtSetDevice(0), ACL_ERROR_INVALID_PARAM, expected);
        },
        setting);
    EXPECT_EQ(report.status, 0) << report.text;
  }
}

TEST(Suppressions, HideWhatMeetsAllConditionsOfALine) {
  const TemporaryFolder folder;
  for (const auto& [line, hides] : std::vector<std::pair<const char*, bool>>{
           {"out-of-bounds", true},
           {"leak", false},
           {"* call=aclrtMem*", true},
           {"out-of-bounds call=aclrtMem", false},
           {"out-of-bounds module=check_tests", true},
           {"out-of-bounds module=tests", false},
           {"out-of-bounds call=aclrtMemset module=libother.so", false},
#ifdef FOOTHILL_HAS_LIBBACKTRACE
           {"out-of-bounds function=make_error file=report_test.cpp", true},
           {"out-of-bounds function=make_err", false},
           {"out-of-bounds file=[r]eport_test.cpp", false},
#endif
       }) {
    const Report report =
        run_checked(make_error, {{"FOOTHILL_CHECK_SUPPRESSIONS", folder.write("known", line)}});
    EXPECT_EQ(report.status, hides ? 0 : 66) << line;
    EXPECT_EQ(report.text.empty() && report.json.empty() && report.ledger.empty(), hides) << line;
  }
}

// Returns its exit status.
int run_child(const std::function<void()>& body) {
  const pid_t child = fork_child();
  if (child == 0) std::exit(run_as_child(body));
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(Fork, LeavesEachProcessItsOwnFindings) {
  const Report report = run_checked([](Client& client) {
    make_error(client);
    EXPECT_EQ(run_child([] {}), 0);
  });
  EXPECT_EQ(report.ledger, kError);
  EXPECT_EQ(report.status, 66) << report.text;

  const Report in_child = run_checked([](Client& client) {
    void* data = client.allocate(8);
    EXPECT_EQ(run_child([&] { aclrtMemset(data, 9, 0, 9); }), 66);
  });
  EXPECT_EQ(in_child.ledger, kError);
  EXPECT_EQ(in_child.status, 0) << in_child.text;
}

TEST(Fork, GivesTheChildItsOwnCopyOfMemory) {
  expect_quiet([](Client& client) {
    float* data = ones(client);
    float* pinned = allocate_pinned(4);
    *pinned = 4;
    const int status = run_child([&] {
      EXPECT_EQ(*pinned, 4);
      *pinned = 5;
      EXPECT_OK(aclrtMemcpy(data, 4, pinned, 4, ACL_MEMCPY_HOST_TO_DEVICE));
      EXPECT_EQ(Client::download(data, 1), Floats{5});
    });
    EXPECT_EQ(status, 0);
    EXPECT_EQ(*pinned, 4);
    EXPECT_EQ(Client::download(data, 1), Floats{1});
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

// Never waiting, and never the same bytes twice, is the worst for the checker's records.
TEST(Memory, StopsGrowingWithTheNumberOfLaunches) {
  expect_quiet([](Client& client) {
    constexpr int kRound = 16'384;
    float* data = ones(client, 3 * kRound);
    std::vector<size_t> peaks(3);
    for (int i = 0; i < 3 * kRound; ++i) {
      queue_reciprocal(client.stream(), data + i, data + i, 1);
      if (i % 256 == 0) peaks[i / kRound] = std::max(peaks[i / kRound], mallinfo2().uordblks);
    }
    EXPECT_LE(peaks[2], peaks[1] + kRound);
  });
}

#line 1 "{}%s\033[2J文.cpp"
[[gnu::noinline]] void make_hostile_error(Client& client) {
  EXPECT_NE(aclrtMemset(client.allocate(8), 9, 0, 9), ACL_SUCCESS);
}

}  // namespace
}  // namespace foothill::test
