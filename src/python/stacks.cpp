#include "python/stacks.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/fork.h"
#include "python/interpreter.h"
#include "python/pytorch.h"

namespace foothill::python {
namespace {

// Beyond this, a new stack is recorded as none.
constexpr size_t kMaxStacks = 1 << 18;

// No positions if it cannot be told which thread started the pass.
Positions find_starter_of_backward_pass() {
  Positions starter;
  bool is_ambiguous = false;
  const auto consider = [&](std::span<const Position> frames) {
    // Another of autograd's threads, in a checkpoint's nested pass.
    if (function_of(frames.back()) == "apply") return;
    if (!starter.all().empty()) {
      is_ambiguous |= fingerprint(frames) != fingerprint(starter.all());
      return;
    }
    for (const Position frame : frames) starter.add(frame);
  };
  for_each_thread_in(kRunsBackward, true, consider);
  // The starter runs the pass's nodes for the CPU itself, and their hooks.
  if (starter.all().empty()) for_each_thread_in(kRunsBackward, false, consider);
  return is_ambiguous ? Positions() : starter;
}

void add_starter_of_backward_pass(int pass, Positions& positions) {
  // The starter's frames stay as they are until the pass ends.
  thread_local int known_pass = -1;
  thread_local Positions starter;
  if (std::exchange(known_pass, pass) != pass) starter = find_starter_of_backward_pass();
  for (const Position frame : starter.all()) positions.add(frame);
}

class Stacks {
 public:
  const Stack* intern(std::span<const Position> positions) {
    const uint64_t key = fingerprint(positions);
    const std::lock_guard lock(mutex_);
    auto known = stacks_.find(key);
    if (known == stacks_.end()) {
      if (stacks_.size() == kMaxStacks) return nullptr;
      known = stacks_.emplace(key, describe(positions)).first;
    }
    return known->second.frames.empty() ? nullptr : &known->second;
  }

 private:
  Stack describe(std::span<const Position> positions) {
    Stack stack;
    for (const Position position : positions) {
      const int line = line_of(position);
      if (line <= 0) continue;
      Frame frame{file_of(position), line, function_of(position), Owner::kUser};
      frame.owner = owner_of(frame.file);
      stack.frames.push_back(&*frames_.insert(std::move(frame)).first);
    }
    return stack;
  }

  struct ByPlace {
    bool operator()(const Frame& a, const Frame& b) const {
      return std::tie(a.line, a.function, a.file) < std::tie(b.line, b.function, b.file);
    }
  };

  ForkSafe<std::mutex> mutex_;
  std::unordered_map<uint64_t, Stack> stacks_;
  std::set<Frame, ByPlace> frames_;
};

}  // namespace

Owner owner_of(std::string_view path) {
  if (is_pytorch_path(path)) return Owner::kFramework;
  const auto has = [&](const char* part) { return path.find(part) != std::string_view::npos; };
  const bool is_installed = has("/site-packages/") || has("/dist-packages/") ||
                            has("/lib/python3") || has("/lib64/python3") ||
                            path.starts_with("<frozen ");
  return is_installed ? Owner::kLibrary : Owner::kUser;
}

const Frame& Stack::users_frame() const {
  return **std::ranges::min_element(frames, {}, &Frame::owner);
}

void prepare_stacks() {
  find_interpreter();
  find_pytorch();
}

const Stack* current_stack() {
  if (!has_interpreter()) return nullptr;
  Positions positions;
  add_own_frames(positions);
  if (const int pass = backward_pass_of_worker(); pass >= 0) {
    add_starter_of_backward_pass(pass, positions);
  }
  static Stacks& stacks = *new Stacks;
  return positions.all().empty() ? nullptr : stacks.intern(positions.all());
}

}  // namespace foothill::python
