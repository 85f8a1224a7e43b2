// Redirects what loaded libraries import, by rewriting their global offset tables. Unlike
// LD_PRELOAD, that works in a running process, and beside AddressSanitizer.
#pragma once

#include <string_view>

namespace foothill::check {

// For the program and its libraries, but for Foothill's and those of earlier calls. `replacement`
// gives null for a function that is to stay.
void redirect_new_imports(void* (*replacement)(std::string_view function));

}  // namespace foothill::check
