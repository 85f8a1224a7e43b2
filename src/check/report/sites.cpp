#include "check/report/sites.h"

#include <fmt/format.h>
#include <unwind.h>

#include <algorithm>
#include <array>

#include "check/region.h"
#include "python/executor_stacks.h"
#include "python/interpreter.h"
#include "python/pytorch.h"

namespace foothill::check {
namespace {

// Some ten of them are Foothill's own.
constexpr size_t kMaxFrames = 32;
// Beyond this, a new stack is recorded as unknown.
constexpr size_t kMaxSites = 1 << 18;

thread_local Caller current;

using python::Owner;

Stack unwind(const python::Stack* python, bool skips_handler, bool stops_at_torch_npu) {
  struct Walk {
    bool in_handler;
    bool stops_at_torch_npu;
    bool has_stopped = false;
    size_t count = 0;
    std::array<uintptr_t, kMaxFrames> addresses{};
  } walk{skips_handler, stops_at_torch_npu};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        Walk& state = *static_cast<Walk*>(data);
        int was_interrupted = 0;
        const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
        if (was_interrupted != 0) state.in_handler = false;
        if (state.in_handler || address == 0) return _URC_NO_REASON;
        state.has_stopped = state.stops_at_torch_npu &&
                            python::is_in_torch_npu(pointer_to(static_cast<int64_t>(address)));
        if (state.has_stopped) return _URC_END_OF_STACK;
        // A return address may belong to the line after the call.
        state.addresses[state.count++] = was_interrupted != 0 ? address : address - 1;
        return state.count < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return {{walk.addresses.data(), walk.addresses.data() + walk.count}, python, walk.has_stopped};
}

// What started the user's code, such as pytest or the module threading, says nothing of a finding.
void fold_libraries_around_users_code(std::vector<Frame>& frames) {
  const auto outermost = std::find_if(frames.rbegin(), frames.rend(), [](const Frame& frame) {
    return frame.is_python && frame.owner == Owner::kUser;
  });
  if (outermost == frames.rend()) return;
  std::for_each(frames.rbegin(), outermost, [](Frame& frame) { frame.owner = Owner::kFramework; });
}

}  // namespace

Stack interrupted_stack() { return unwind(python::current_stack(), true, false); }

Stack own_stack() { return unwind(python::current_stack(), false, false); }

const std::vector<Frame>& Site::frames() const {
  resolve();
  return frames_;
}

const std::string& Site::identity() const {
  resolve();
  return identity_;
}

bool Site::is_torch_npu() const {
  resolve();
  return is_torch_npu_;
}

void Site::resolve() const {
  if (resolved_) return;
  resolved_ = true;
  add_native_frames();
  is_torch_npu_ = frames_.empty() ? stack_.ends_at_torch_npu
                                  : frames_.front().module.ends_with("/libtorch_npu.so");
  if (!python::has_interpreter()) return;
  const std::string interpreter = module_of(address_of(python::interpreter_address()));
  bool is_interpreters = false;
  for (Frame& frame : frames_) {
    // All that lies beyond the first of these is the interpreter, running the Python frames.
    is_interpreters |=
        stack_.python != nullptr &&
        (frame.module == interpreter || frame.module.find("/libffi") != std::string::npos);
    frame.owner = is_interpreters ? Owner::kFramework : python::owner_of(frame.module);
    // Without line numbers, a native frame says less than the Python line that called it.
    if (stack_.python != nullptr && frame.line == 0)
      frame.owner = std::max(frame.owner, Owner::kLibrary);
    // A library's native frames serve only where they have names.
    if (frame.owner == Owner::kLibrary && frame.function.empty()) frame.owner = Owner::kFramework;
  }
  if (stack_.python != nullptr) {
    for (const python::Frame* frame : stack_.python->frames) {
      frames_.push_back({frame->function, frame->file, frame->line, "", 0, true, frame->owner});
      identity_ += fmt::format("{}:{};", frame->file, frame->line);
    }
  }
  fold_libraries_around_users_code(frames_);
  std::ranges::stable_sort(frames_, {}, &Frame::owner);
}

void Site::add_native_frames() const {
  for (const uintptr_t address : stack_.addresses) {
    if (is_foothills(module_of(address))) {
      if (frames_.empty()) continue;
      return;  // The program's code is a callback, and this is what runs it.
    }
    for (Frame& frame : frames_at(address)) {
      identity_ += frame.line != 0 ? fmt::format("{}:{};", frame.file, frame.line)
                                   : fmt::format("{:x};", address);
      if (frames_.emplace_back(std::move(frame)).function == "main") return;
    }
  }
}

std::string Caller::name() const {
  return stem != nullptr ? std::string(stem) + suffix : "the host";
}

std::string Caller::describe() const {
  if (stem != nullptr && name().starts_with("mstxMem")) {
    return site->is_torch_npu() ? "PyTorch" : "the pool";
  }
  if (!stream) return name();
  return fmt::format("{}{} on stream {}{}", name(), is_replayed ? " (replayed)" : "",
                     stream->number, stream->is_default ? " (a default stream)" : "");
}

Caller Sites::caller() {
  if (current.site == nullptr) {
    if (const ApiCall* call = current_call()) {
      current.stem = call->stem;
      current.suffix = call->suffix;
    }
    current.site = intern(stack_of_call());
    current.regions_before = region_count_;
  }
  return current;
}

Caller Sites::host_at(const Stack& stack) { return {nullptr, "", intern(stack), {}}; }

Caller Sites::in_other_process(const char* function, std::vector<Frame> frames) {
  return {function, "", &foreign_sites_.emplace_front(std::move(frames)), {}};
}

void Sites::forget_call() { current = {}; }

void Sites::note_stream(const StreamInfo& stream) {
  current.stream = {stream.name, stream.device, stream.is_default};
}

void Sites::begin_replay(const Caller& captured) {
  current = {captured.stem, captured.suffix,        captured.site, current.stream,
             true,          captured.regions_before};
}

void Sites::end_replay() { current = {.stream = current.stream}; }

Stack Sites::stack_of_call() const {
  const python::Stack* python = python::ExecutorStacks::current();
  const bool is_brief = python != nullptr && !unwinds_pytorch_;
  const ApiCall* call = current_call();
  if (is_brief && call != nullptr && python::is_in_torch_npu(call->return_address)) {
    return {{}, python, true};
  }
  return unwind(python, false, is_brief);
}

const Site* Sites::intern(const Stack& stack) {
  if (const auto known = sites_.find(stack); known != sites_.end()) return &known->second;
  const Stack kept =
      sites_.size() < kMaxSites ? stack : Stack{{}, nullptr, stack.ends_at_torch_npu};
  return &sites_.try_emplace(kept, kept).first->second;
}

}  // namespace foothill::check
