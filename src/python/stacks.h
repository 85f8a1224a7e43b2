// The Python stack of the calling thread, for the observers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace foothill::python {

// Whose code a frame is, in the order in which frames are shown.
enum class Owner : uint8_t {
  kUser,
  kLibrary,    // Another installed package, or the standard library.
  kFramework,  // PyTorch, torch-npu and the interpreter.
};

Owner owner_of(std::string_view path);

struct Frame {
  std::string file;
  int line;
  std::string function;
  Owner owner;
};

// Stacks and their frames last as long as the process.
struct Stack {
  std::vector<const Frame*> frames;  // Innermost first. There is at least one.

  // The user's innermost frame, or failing that the nearest thing to it.
  const Frame& users_frame() const;
};

// Call it once before current_stack, with no lock held.
void prepare_stacks();

// Null on a thread that runs no Python. On a thread of autograd, it goes on with the stack that
// started the backward pass.
const Stack* current_stack();

}  // namespace foothill::python
