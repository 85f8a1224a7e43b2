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

void in_forked_child(const std::function<void()>& body);

}  // namespace foothill::test
