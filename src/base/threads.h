#pragma once

#include <functional>

namespace foothill {

// Starts a detached thread that takes none of the program's signals. Throws std::system_error if
// the system refuses. The name shows in debuggers and has at most 15 characters.
void start_thread(const char* name, std::function<void()> body);

}  // namespace foothill
