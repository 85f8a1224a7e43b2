// Reads CPython's frames from its memory, without linking it and without the GIL. A thread's frames
// cannot change while that thread is in the runtime.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace foothill::python {

// Looks for an interpreter in the process. Call it before the rest, with no lock held: it takes the
// loader's.
void find_interpreter();
// Whether there is one, of a version whose frames can be read.
bool has_interpreter();
// An address in the interpreter's own code.
const void* interpreter_address();

// Where a frame is.
struct Position {
  const std::byte* code;  // The code object.
  int offset;             // Of the instruction, in bytes.
};

// Innermost first. Frames beyond the capacity are left out.
class Positions {
 public:
  bool is_full() const { return size_ == items_.size(); }
  void add(Position position) {
    if (!is_full()) items_[size_++] = position;
  }
  std::span<const Position> all() const { return {items_.data(), size_}; }

 private:
  std::array<Position, 200> items_;
  size_t size_ = 0;
};

void add_own_frames(Positions& positions);

// Visits the frames of each other thread that is in the named function, from there outwards. Unless
// `is_innermost`, the function may have called others. Those threads may be running, so their
// memory is read by a system call, which cannot crash.
void for_each_thread_in(std::string_view function, bool is_innermost,
                        FunctionRef<void(std::span<const Position>)> visit);

// Equal for equal stacks. A code object that takes the address of a freed one changes it.
uint64_t fingerprint(std::span<const Position> positions);

// In UTF-8. The line is 0 or less for the interpreter's own shims.
std::string file_of(Position position);
std::string function_of(Position position);
int line_of(Position position);

}  // namespace foothill::python
