#include "cli/python_environment.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/json.h"

namespace foothill::cli {
namespace {

// That of the environment into which pip has installed Foothill, and else the PATH's.
std::string default_python() {
  const std::filesystem::path above = installed_tree().parent_path();
  const std::filesystem::path beside = above.parent_path() / "bin/python3";
  return above.filename() == "libexec" && access(beside.c_str(), X_OK) == 0 ? beside : "python3";
}

// The words that run a module of the package.
class ModuleCommand {
 public:
  ModuleCommand(const std::string& python, const char* module, const std::string& argument)
      : words_{python.empty() ? default_python() : python,
               installed_tree() / "python/site-packages/foothill/_start.py", module, argument} {
    for (std::string& word : words_) program_.push_back(word.data());
    program_.push_back(nullptr);
  }

  Program program() const { return program_.data(); }

 private:
  std::vector<std::string> words_;
  std::vector<char*> program_;
};

}  // namespace

PythonReport examine_python(const std::string& python, bool tries_it) {
  const ModuleCommand command(python, "diagnosis", tries_it ? "try" : "");
  const Json answer = Json::parse(output_of(command.program()), nullptr, false);
  if (answer.is_object()) {
    using Facts = decltype(PythonReport::facts);
    return {answer["facts"].get<Facts>(), answer["errors"], answer["warnings"]};
  }
  const std::string failure =
      foothill::quoted(command.program()[0]) + " is missing, or is no Python 3.10 or later";
  // A program in C++ needs no Python.
  if (python.empty()) return {{{"Python", failure}}, {}, {}};
  return {{}, {failure + "; give --python an environment's bin/python"}, {}};
}

void set_up_torch_npu(const std::string& python, const std::string& torch) {
  become(ModuleCommand(python, "setup", torch).program());
}

}  // namespace foothill::cli
