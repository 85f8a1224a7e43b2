// What each subcommand does. `settings` are the variables that its options set.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/environment.h"
#include "cli/process.h"

namespace foothill::cli {

struct CheckFiles {
  std::string suppressions;
  std::string json;
  std::string sarif;
};

[[noreturn]] void run(const Variables& settings, Program program);
Ending check(Variables settings, const CheckFiles& files, Program program);
Ending trace(Variables settings, const std::string& file, Program program);

// An empty `python` stands for the default one, and an empty `torch` for the installed PyTorch.
[[noreturn]] void set_up_torch_npu(const std::string& python, const std::string& torch);
// Returns whether the runtime, and the Python's torch-npu if it has one, can be used.
bool print_info(const Variables& settings, const std::string& python);
void print_environment(const Variables& settings);
void list_operators(const std::vector<std::string>& names, const std::optional<std::string>& soc,
                    bool json);
// Returns whether no trial of the report contradicts the rules.
bool compare_with_rules(const std::string& path, const std::optional<std::string>& soc);

}  // namespace foothill::cli
