// Running part of a test in another process. Its failures, or its death, fail the test.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace foothill::test {

using Environment = std::vector<std::pair<std::string, std::string>>;

// In a child: runs the body, prints its failures, and returns the status to exit with.
int run_as_child(const std::function<void()>& body);

// The new process repeats the test up to this call, so that part must not use the library. It then
// leaves through exit, as a program does.
void in_fresh_process(const Environment& environment, const std::function<void()>& body);

// GCC 12's AddressSanitizer does not guard its own locks across a fork, so a child hangs if another
// thread was inside it.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kForkNeedsQuiet = true;
#else
inline constexpr bool kForkNeedsQuiet = false;
#endif

// fork, with the streams flushed and, where that is needed, the other threads asleep.
int fork_child();

void in_forked_child(const std::function<void()>& body);

}  // namespace foothill::test
