// Where torch-npu gives another result than PyTorch would, as far as that shows in its calls and
// its warnings. docs/reference/torch-npu-traps.md has all that are known.
#pragma once

#include <string>
#include <string_view>

#include "check/report/sites.h"

namespace foothill::check {

// These return null if there is no trap. The stack may be null.
const char* trap_of_call(std::string_view operator_name, const Site& site);
const char* trap_of_warning(std::string_view message, const python::Stack* stack);

// Empty unless the warning says that the wheel runs an operator on the CPU.
std::string operator_run_on_cpu(std::string_view message);

}  // namespace foothill::check
