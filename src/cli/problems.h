// What may be wrong with the set-up, short of starting the runtime.
#pragma once

#include <string>
#include <vector>

namespace foothill::cli {

// One message for each variable whose value the runtime would refuse.
std::vector<std::string> refused_settings();

// Whether the variables lead to some toolkit, be it this Foothill or not.
bool shell_is_set_up();

// What would make programs slow, or lead them to other libraries. Each says how to fix it.
std::vector<std::string> setup_warnings();

}  // namespace foothill::cli
