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

struct Stack {
  std::vector<uintptr_t> addresses;  // Of instructions, innermost first.
  const python::Stack* python = nullptr;
  bool ends_at_torch_npu = false;  // Its frames, and the native ones beyond, were not unwound.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparisons.
  friend std::strong_ordering operator<=>(const Stack&, const Stack&) = default;
};

// In a signal handler: the stack of the code that was interrupted.
Stack interrupted_stack();
Stack own_stack();

// A stack, which is symbolised only if a finding needs it. It lasts as long as the process.
class Site {
 public:
  explicit Site(Stack stack) : stack_(std::move(stack)) {}
  // Of another process.
  explicit Site(std::vector<Frame> frames) : resolved_(true), frames_(std::move(frames)) {}

  // The program's, by their owners, and innermost first for each owner.
  const std::vector<Frame>& frames() const;
  // Equal for stacks that pass through the same source lines, as the copies of an unrolled loop do.
  const std::string& identity() const;
  // Whether it was the wheel that called the runtime.
  bool is_torch_npu() const;
  // Null if there is none.
  const python::Stack* python_stack() const { return stack_.python; }

 private:
  void resolve() const;
  void add_native_frames() const;

  Stack stack_;
  mutable bool resolved_ = false;
  mutable std::vector<Frame> frames_;
  mutable std::string identity_;
  mutable bool is_torch_npu_ = false;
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
  bool is_replayed = false;     // The call was captured, and a graph now does its work.
  uint64_t regions_before = 0;  // How many regions pools had handed out when the call was made.

  // The function's, or "the host".
  std::string name() const;
  // With the stream, if there is one.
  std::string describe() const;
};

class Sites {
 public:
  // Unwinding through PyTorch is most of a call's cost, so it is done only if those frames are
  // wanted.
  explicit Sites(bool unwinds_pytorch) : unwinds_pytorch_(unwinds_pytorch) {}

  // The calling thread's current call.
  Caller caller();
  void count_region() { ++region_count_; }
  Caller host_at(const Stack& stack);
  Caller in_other_process(const char* function, std::vector<Frame> frames);

  // These keep track of the current call, and need no lock.
  static void forget_call();
  static void note_stream(const StreamInfo& stream);
  // Between these two, the current call stands for one that was captured.
  static void begin_replay(const Caller& captured);
  static void end_replay();

 private:
  Stack stack_of_call() const;
  const Site* intern(const Stack& stack);

  const bool unwinds_pytorch_;
  uint64_t region_count_ = 0;
  std::map<Stack, Site> sites_;
  std::forward_list<Site> foreign_sites_;
};

}  // namespace foothill::check
