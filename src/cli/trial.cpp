#include "cli/trial.h"

#include <sys/wait.h>

#include <cstdlib>

#include "acl/acl.h"
#include "base/text.h"
#include "cli/process.h"
#include "runtime/backend_choice.h"
#include "runtime/device_memory.h"

namespace foothill::cli {
namespace {

constexpr char kStarted = '+';
constexpr char kRefused = '-';

std::string start_runtime() try {
  if (aclInit(nullptr) != ACL_SUCCESS) {
    const std::string_view message = aclGetRecentErrMsg();
    return kRefused + std::string(trim(message.substr(message.find(':') + 1)));
  }
  std::string answer{kStarted};
  const std::vector<int>& visible = backend().devices().visible;
  if (!visible.empty()) answer += std::to_string(device_capacity(0));
  for (int device = 0; device < std::ssize(visible); ++device) {
    answer += '\n' + backend().describe(device);
    if (visible[device] != device) answer += fmt::format(", the machine's {}", visible[device]);
  }
  return answer;
} catch (const std::exception& error) {
  return kRefused + std::string(error.what());
}

}  // namespace

Trial try_runtime(const Variables& changes) {
  const Fork fork;
  if (fork.child() == 0) {
    set_variables(changes);
    for (const char* file : {"FOOTHILL_TRACE", "FOOTHILL_CHECK_JSON", "FOOTHILL_CHECK_LEDGER"}) {
      unsetenv(file);
    }
    fork.answer_and_exit(start_runtime());
  }
  const std::string answer = fork.read_answer();
  waitpid(fork.child(), nullptr, 0);
  if (answer.empty()) return {"the runtime crashed while it started", {}};
  if (answer[0] == kRefused) return {answer.substr(1), {}};
  const std::vector<std::string_view> lines = split(answer, '\n');
  return {"", {lines.begin() + 1, lines.end()}, parse_integer(lines[0].substr(1)).value_or(0)};
}

bool has_cuda_plugin() {
  return std::filesystem::exists(installed_tree() / "lib64/libfoothill_cuda.so");
}

}  // namespace foothill::cli
