#pragma once

#include <sys/types.h>

#include <functional>

namespace foothill {

// Starts a detached thread that takes none of the program's signals. Throws std::system_error if
// the system refuses. The name shows in debuggers and has at most 15 characters.
void start_thread(const char* name, std::function<void()> body);

// The kernel's number of this thread. glibc has gettid only from 2.30 on.
pid_t thread_id();

}  // namespace foothill
