#include "cli/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "cli/failure.h"

namespace foothill::cli {
namespace {

Failure failure_to_start(const char* name, int error) {
  if (error != ENOENT) {
    return {kCannotExecute, "{} cannot be run: {}", foothill::quoted(name), std::strerror(error)};
  }
  const bool is_path = std::strchr(name, '/') != nullptr;
  const bool exists = access(name, F_OK) == 0;
  if (exists && is_path) {
    return {kNotFound, "{} needs an interpreter that is missing", foothill::quoted(name)};
  }
  return {kNotFound, "{} was not found{}{}", foothill::quoted(name), is_path ? "" : " on the PATH",
          exists ? "; for the file in this folder, put ./ before its name" : ""};
}

bool stops_a_job(int signal) { return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU; }

// A terminal signals its whole foreground group, but hangs up only on the session's leader.
bool reached_the_program_too(const siginfo_t& info, pid_t program) {
  if (info.si_code != SI_KERNEL) return info.si_pid == program;
  const int signal = info.si_signo;
  return signal == SIGINT || signal == SIGQUIT || signal == SIGWINCH || stops_a_job(signal) ||
         ((signal == SIGHUP || signal == SIGCONT) && getsid(0) != getpid());
}

// Lets a blocked signal have its effect on this process.
void suffer(int signal) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, signal);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &one, nullptr);
  sigprocmask(SIG_BLOCK, &one, nullptr);
}

Ending relay_signals_until_it_ends(pid_t program, const sigset_t& signals) {
  int status = 0;
  while (waitpid(program, &status, WNOHANG) != program) {
    siginfo_t info;
    const int signal = sigwaitinfo(&signals, &info);
    if (signal < 0 || signal == SIGCHLD) continue;
    if (!reached_the_program_too(info, program)) {
      info.si_code == SI_QUEUE ? sigqueue(program, signal, info.si_value) : kill(program, signal);
    }
    if (stops_a_job(signal)) suffer(signal);
  }
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{WEXITSTATUS(status)};
}

}  // namespace

void become(Program program) {
  execvp(program[0], program);
  throw failure_to_start(program[0], errno);
}

Ending supervise(Program program) {
  sigset_t all;
  sigset_t inherited_mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &inherited_mask);
  // Where SIGCHLD is ignored, a child's status is thrown away.
  const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);
  const pid_t self = getpid();
  const Fork fork;
  if (fork.child() == 0) {
    // SIGKILL is the one signal that cannot be passed on.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != self) raise(SIGKILL);
    std::signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    execvp(program[0], program);
    fork.answer_and_exit(std::to_string(errno));
  }
  const std::string error = fork.read_answer();
  const Ending ending = relay_signals_until_it_ends(fork.child(), all);
  if (!error.empty()) throw failure_to_start(program[0], std::stoi(error));
  return ending;
}

std::string output_of(Program program) {
  const Fork fork;
  if (fork.child() == 0) {
    fork.answer_by_output();
    execvp(program[0], program);
    fork.answer_and_exit("");
  }
  std::string output = fork.read_answer();
  waitpid(fork.child(), nullptr, 0);
  return output;
}

int imitate(const Ending& ending) {
  if (ending.signal == 0) return ending.status;
  prctl(PR_SET_DUMPABLE, 0);  // The core that matters is the program's.
  std::signal(ending.signal, SIG_DFL);
  suffer(ending.signal);
  // The first process of a container cannot signal itself.
  return 128 + ending.signal;
}

Fork::Fork() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0 || (child_ = fork()) < 0) {
    throw Failure(kOwnFailure, "no process could be started: {}", std::strerror(errno));
  }
  pipe_ = ends[child_ == 0 ? 1 : 0];
  close(ends[child_ == 0 ? 0 : 1]);
}

Fork::~Fork() { close(pipe_); }

void Fork::answer_and_exit(const std::string& text) const {
  _exit(write(pipe_, text.data(), text.size()) == std::ssize(text) ? 0 : kOwnFailure);
}

void Fork::answer_by_output() const { dup2(pipe_, STDOUT_FILENO); }

std::string Fork::read_answer() const {
  std::string text;
  std::array<char, 4096> block;
  for (ssize_t size = 0; (size = read(pipe_, block.data(), block.size())) > 0;) {
    text.append(block.data(), size);
  }
  return text;
}

}  // namespace foothill::cli
