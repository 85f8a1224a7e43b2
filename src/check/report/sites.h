// Where in the program a call was made.
#pragma once

#include <cstdint>
#include <forward_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/report/symbols.h"
#include "plan/observer.h"

namespace foothill::check {

// Addresses of instructions, innermost first.
using Stack = std::vector<uintptr_t>;

// In a signal handler: the stack of the code that was interrupted.
Stack interrupted_stack();

// A stack, which is symbolised only if a finding needs it. It lasts as long as the process.
class Site {
 public:
  explicit Site(Stack stack) : stack_(std::move(stack)) {}
  // Of another process.
  explicit Site(std::vector<Frame> frames) : resolved_(true), frames_(std::move(frames)) {}

  // The program's own, innermost first.
  const std::vector<Frame>& frames() const;
  // Equal for stacks that pass through the same source lines, as the copies of an unrolled loop do.
  const std::string& identity() const;

 private:
  void resolve() const;

  Stack stack_;
  mutable bool resolved_ = false;
  mutable std::vector<Frame> frames_;
  mutable std::string identity_;
};

struct StreamName {
  uint64_t number;
  int device;
  bool is_default;
};

// Who did something.
struct Caller {
  const char* stem = nullptr;  // As in ApiCall. Null for the program's own code.
  const char* suffix = "";
  const Site* site = nullptr;
  std::optional<StreamName> stream;
  bool is_replayed = false;  // The call was captured, and a graph now does its work.

  // The function's, or "the host".
  std::string name() const;
  // With the stream, if there is one.
  std::string describe() const;
};

class Sites {
 public:
  // The calling thread's current call.
  Caller caller();
  Caller host_at(const Stack& stack);
  Caller in_other_process(const char* function, std::vector<Frame> frames);

  // These keep track of the current call, and need no lock.
  static void forget_call();
  static void note_stream(const StreamInfo& stream);
  // Between these two, the current call stands for one that was captured.
  static void begin_replay(const Caller& captured);
  static void end_replay();

 private:
  const Site* intern(const Stack& stack);

  std::map<Stack, Site> sites_;
  std::forward_list<Site> foreign_sites_;
};

}  // namespace foothill::check
