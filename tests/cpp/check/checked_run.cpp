#include "check/checked_run.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_scatter.h"
#include "aclnnop/aclnn_take.h"
#include "support/files.h"

namespace foothill::test {
namespace {

constexpr int kStatusWithErrors = 66;

Lines lines_of(const std::string& path) {
  Lines lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

}  // namespace

std::string Report::field(const char* pointer, size_t line) const {
  const auto value = nlohmann::json::parse(json.at(line)).at(nlohmann::json::json_pointer(pointer));
  return value.is_string() ? value.get<std::string>() : value.dump();
}

Report run_program(const std::function<void()>& main, const Environment& environment) {
  const TemporaryFolder folder;
  const std::string text = folder.write("stderr", "");
  const std::string ledger = folder.path() + "/ledger";
  const std::string json = folder.path() + "/json";
  Environment settings{{"FOOTHILL_CHECK", "1"},        {"FOOTHILL_CHECK_LEDGER", ledger},
                       {"FOOTHILL_CHECK_JSON", json},  {"FOOTHILL_DEVICE", "cpu"},
                       {"FOOTHILL_DEVICE_COUNT", "2"}, {"FOOTHILL_THREADS", "2"}};
  settings.insert(settings.end(), environment.begin(), environment.end());
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    dup2(open(text.c_str(), O_WRONLY | O_APPEND), STDERR_FILENO);
    for (const auto& [name, value] : settings) setenv(name.c_str(), value.c_str(), 1);
    std::exit(run_as_child(main));
  }
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  Report report{WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), "",
                lines_of(ledger), lines_of(json)};
  // The ledger also carries JSON for the command's summary and log, which the Python tests cover.
  std::erase_if(report.ledger, [](const std::string& line) { return line.ends_with('}'); });
  for (const std::string& line : lines_of(text)) report.text += line + '\n';
  return report;
}

Report run_checked(const Scenario& scenario, const Environment& environment) {
  return run_program(
      [&] {
        Client client;
        scenario(client);
        EXPECT_OK(aclrtSynchronizeDevice());
      },
      environment);
}

Report expect_findings(const Lines& findings,
                       const std::function<void(Client&, bool flawed)>& scenario,
                       const Environment& environment) {
  Report report = run_checked([&](Client& client) { scenario(client, true); }, environment);
  EXPECT_EQ(report.ledger, findings) << report.text;
  const bool fails = std::any_of(findings.begin(), findings.end(),
                                 [](const std::string& line) { return line.starts_with("error"); });
  EXPECT_EQ(report.status, fails ? kStatusWithErrors : 0) << report.text;
  expect_quiet([&](Client& client) { scenario(client, false); }, environment);
  return report;
}

void expect_quiet(const Scenario& scenario, const Environment& environment) {
  const Report report = run_checked(scenario, environment);
  EXPECT_EQ(report.text, "");
  EXPECT_EQ(report.status, 0);
}

void* allocate_device(size_t size) {
  void* data = nullptr;
  EXPECT_OK(aclrtMalloc(&data, size, ACL_MEM_MALLOC_HUGE_FIRST));
  return data;
}

float* allocate_pinned(size_t size) {
  void* data = nullptr;
  EXPECT_OK(aclrtMallocHost(&data, size));
  return static_cast<float*>(data);
}

void queue_copy(aclrtStream stream, void* to, const void* from, size_t size, aclrtMemcpyKind kind) {
  EXPECT_OK(aclrtMemcpyAsync(to, size, from, size, kind, stream));
}

void queue_reciprocal(aclrtStream stream, aclTensor* in, aclTensor* out) {
  EXPECT_OK(aclnnReciprocal(nullptr, 0, prepare(aclnnReciprocalGetWorkspaceSize, in, out), stream));
}

void queue_take(aclrtStream stream, aclTensor* self, aclTensor* index, aclTensor* out) {
  EXPECT_OK(aclnnTake(nullptr, 0, prepare(aclnnTakeGetWorkspaceSize, self, index, out), stream));
}

void queue_scatter(aclrtStream stream, aclTensor* self, aclTensor* index, aclTensor* source) {
  aclOpExecutor* scatter = prepare(aclnnInplaceScatterGetWorkspaceSize, self, 0, index, source, 0);
  EXPECT_OK(aclnnInplaceScatter(nullptr, 0, scatter, stream));
}

void make_wait(Client& client, aclrtStream waiter, aclrtStream awaited) {
  aclrtEvent event = client.new_event();
  EXPECT_OK(aclrtRecordEvent(event, awaited));
  EXPECT_OK(aclrtStreamWaitEvent(waiter, event));
}

}  // namespace foothill::test
