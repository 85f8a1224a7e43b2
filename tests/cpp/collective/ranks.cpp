#include "collective/ranks.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace foothill::test {
namespace {

struct Shared {
  int size;
  HcclRootInfo info{};
  std::atomic<bool> has_info{false};
  std::atomic<int> done{0};
};

Shared* shared = nullptr;
bool is_counted = false;

void count_as_done() {
  if (!std::exchange(is_counted, true)) ++shared->done;
}

void poll_until(const std::function<bool()>& ready) {
  while (!ready()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

template <class Member>
void run_group(int size, const std::function<void(Member&)>& body, const Environment& environment) {
  shared =
      new (mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
          Shared{size};
  std::vector<pid_t> children(size);
  for (int rank = 0; rank < size; ++rank) {
    children[rank] = fork_child();
    if (children[rank] != 0) continue;
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    std::exit(run_as_child([&] {
      SCOPED_TRACE(rank);
      if (rank == 0) {
        EXPECT_OK(HcclGetRootInfo(&shared->info));
        shared->has_info = true;
      }
      poll_until([] { return shared->has_info.load(); });
      Member member(rank, size, shared->info);
      body(member);
      await_the_others();
    }));
  }
  // The checker's own tests look at what it found.
  constexpr int kStatusWithFindings = 66;
  for (int rank = 0; rank < size; ++rank) {
    int status = 0;
    waitpid(children[rank], &status, 0);
    const bool has_died = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    const bool has_findings = WIFEXITED(status) && WEXITSTATUS(status) == kStatusWithFindings;
    EXPECT_TRUE(status == 0 || has_died || has_findings) << "rank " << rank << ": " << status;
  }
  EXPECT_EQ(shared->done, size);
  munmap(shared, sizeof(Shared));
}

}  // namespace

Rank::Rank(int position, int ranks, const HcclRootInfo& root) : Applicant(position, ranks, root) {
  EXPECT_OK(HcclCommInitRootInfo(size, &info, rank, &comm));
}

Rank::~Rank() {
  if (comm != nullptr) EXPECT_OK(HcclCommDestroy(comm));
}

void run_applicants(int size, const std::function<void(Applicant&)>& body,
                    const Environment& environment) {
  run_group(size, body, environment);
}

void run_ranks(int size, const std::function<void(Rank&)>& body, const Environment& environment) {
  run_group(size, body, environment);
}

void await_the_others() {
  count_as_done();
  poll_until([] { return shared->done == shared->size; });
}

void die() {
  if (testing::Test::HasFailure()) std::abort();
  count_as_done();
  std::raise(SIGKILL);
  std::abort();
}

}  // namespace foothill::test
