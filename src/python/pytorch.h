// What the observers know of PyTorch and torch-npu, if the process has loaded them.
#pragma once

#include <string_view>

#include "base/settings.h"
#include "python/stacks.h"

namespace foothill::python {

// Call it before the rest, with no lock held: it takes the loader's.
void find_pytorch();

// Looks anew at each call, so it may be called before torch-npu is imported.
bool torch_npu_is_mapped();

// Whether the address is in torch-npu's code. This one needs no find_pytorch.
bool is_in_torch_npu(const void* address);

// Whether a source file or a library is a part of the package torch or torch_npu.
bool is_pytorch_path(std::string_view path);

// Whether the frame is in the wheel's module for graphs.
inline bool is_in_npu_graphs(const Frame& frame) {
  return frame.file.ends_with("/torch_npu/npu/graphs.py");
}

// On one of autograd's own threads, the number of the backward pass that it is working on. Else -1.
int backward_pass_of_worker();
// On any thread. On the task queue's, only the launch's `stack` can tell. It may be null.
bool is_in_backward_pass(const Stack* stack);

// The function of PyTorch's that waits for a backward pass.
inline constexpr std::string_view kRunsBackward = "_engine_run_backward";

// torch-npu calls the mstx functions only if LD_PRELOAD names certain libraries when it first
// looks. So this adds empty ones of those names, from `folder`, for the observers that are on.
void turn_on_mstx_calls(const Settings& settings, std::string_view folder);
// Once it has looked, child processes need not load the one for memory.
void unlist_memory_hook();

}  // namespace foothill::python
