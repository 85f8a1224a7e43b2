// Running the user's program as if the command were not there.
#pragma once

#include <sys/types.h>

#include <string>

namespace foothill::cli {

// The name and the arguments, ended by null.
using Program = char* const*;

// How a process ended.
struct Ending {
  int status = 0;
  int signal = 0;

  bool succeeded() const { return status == 0 && signal == 0; }
};

// Both throw 126 or 127 if the program cannot be started.
[[noreturn]] void become(Program program);
// Passes signals on to the program while it runs, and leaves them blocked afterwards.
Ending supervise(Program program);

// What the program prints. Empty if it cannot be started.
std::string output_of(Program program);

// Dies of the signal, if there is one, and otherwise returns the status.
int imitate(const Ending& ending);

// A child process, and a pipe through which it can answer its parent.
class Fork {
 public:
  Fork();
  ~Fork();
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;

  // 0 in the child.
  pid_t child() const { return child_; }
  [[noreturn]] void answer_and_exit(const std::string& text) const;
  // In the child: makes the standard output its answer.
  void answer_by_output() const;
  // Empty if the child ended, or became another program, without answering.
  std::string read_answer() const;

 private:
  pid_t child_;
  int pipe_;
};

}  // namespace foothill::cli
