#include "check/report/sites.h"

#include <fmt/format.h>
#include <unwind.h>

#include <algorithm>
#include <array>

namespace foothill::check {
namespace {

// Some ten of them are Foothill's own.
constexpr size_t kMaxFrames = 32;
// Beyond this, a new stack is recorded as unknown.
constexpr size_t kMaxSites = 1 << 16;

thread_local Caller current;

Stack unwind(bool skips_handler) {
  struct Walk {
    bool in_handler;
    size_t count = 0;
    std::array<uintptr_t, kMaxFrames> addresses{};
  } walk{skips_handler};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        Walk& state = *static_cast<Walk*>(data);
        int was_interrupted = 0;
        const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
        if (was_interrupted != 0) state.in_handler = false;
        if (state.in_handler || address == 0) return _URC_NO_REASON;
        // A return address may belong to the line after the call.
        state.addresses[state.count++] = was_interrupted != 0 ? address : address - 1;
        return state.count < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return {walk.addresses.data(), walk.addresses.data() + walk.count};
}

bool is_foothills(const Frame& frame) {
  constexpr std::array kLibraries{"/libascendcl.so",   "/libnnopbase.so", "/libopapi.so",
                                  "/libopapi_math.so", "/libhccl.so",     "/libhcomm.so"};
  return std::any_of(kLibraries.begin(), kLibraries.end(),
                     [&](const char* library) { return frame.module.ends_with(library); });
}

}  // namespace

Stack interrupted_stack() { return unwind(true); }

const std::vector<Frame>& Site::frames() const {
  resolve();
  return frames_;
}

const std::string& Site::identity() const {
  resolve();
  return identity_;
}

void Site::resolve() const {
  if (resolved_) return;
  resolved_ = true;
  for (const uintptr_t address : stack_) {
    for (Frame& frame : frames_at(address)) {
      if (is_foothills(frame)) {
        if (frames_.empty()) continue;
        return;  // The program's code is a callback, and this is what runs it.
      }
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
    current.site = intern(unwind(false));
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
  current = {captured.stem, captured.suffix, captured.site, current.stream, true};
}

void Sites::end_replay() { current = {.stream = current.stream}; }

const Site* Sites::intern(const Stack& stack) {
  if (const auto known = sites_.find(stack); known != sites_.end()) return &known->second;
  const Stack kept = sites_.size() < kMaxSites ? stack : Stack();
  return &sites_.try_emplace(kept, kept).first->second;
}

}  // namespace foothill::check
