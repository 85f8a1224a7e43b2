// What the checker and the tracer are told. runtime/backend_choice.cpp installs them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/calls.h"
#include "base/function_ref.h"
#include "chips/verdict.h"
#include "plan/argument.h"
#include "plan/backend.h"

namespace foothill {

struct StreamInfo {
  uint64_t number;  // From 0, in the order of creation. Never reused.
  int device;
  bool is_default;  // Of a context.
  Queue* queue;     // Lasts until stream_destroyed returns. What it is given here is not observed.
  // The number that people are shown. A handle keeps it when a reset parks its stream, and a later
  // use opens another.
  uint64_t name = number;
};

// What phase 2 was given.
struct Workspace {
  std::byte* data;
  uint64_t size;
  bool is_parameter = true;  // The legacy interface has none.
};

// What a stream, or the back end at once, can be given. References last as long as the hook.
namespace work {

struct Launch {
  const Plan& plan;    // As the operator made it.
  const Plan& queued;  // Free of aliasing.
  const Arguments& arguments;
  const Addresses& addresses;
  Workspace workspace;
};

struct Copy {
  Transfer transfer;
  int kind;  // The aclrtMemcpyKind that the program claims.
  bool pageable_source;
};

// The program's function, or a task that the runtime does on the host. What it submits without a
// stream is done in its place in the stream's order.
struct Callback {
  enum class Kind : uint8_t { kProgram, kValueWait, kValueWrite, kTaskGroup };

  uint64_t number;  // Never reused.
  bool blocks;      // Whether its stream waits for it.
  Kind kind = Kind::kProgram;
  const void* word = nullptr;  // Of a value wait or write.

  const char* name() const {
    return std::array{"callback", "value wait", "value write",
                      "task group"}[static_cast<size_t>(kind)];
  }
};

// This process's part in a collective.
struct Exchange {
  struct Buffer {
    const char* name;  // A literal.
    const void* base;
    Range bytes;  // Relative to the base. If there are none, it may be null.
    bool is_written;

    std::byte* data() const {
      return static_cast<std::byte*>(const_cast<void*>(base)) + bytes.begin;
    }
  };

  const char* name;  // A literal.
  std::string description;
  std::vector<Buffer> buffers;
  bool computes;  // If not, it only moves what it reads.
};

struct EventRecord {
  const void* event;
};

// For the event's latest record. A wait for an event that has none is no work.
struct EventWait {
  const void* event;
};

}  // namespace work

using Work = std::variant<work::Launch, work::Copy, Fill, work::Callback, work::Exchange,
                          work::EventRecord, work::EventWait>;

// The program waits for work, or asks whether it has finished. Waits that the runtime adds of its
// own accord, as in a free, are not among these.
struct Wait {
  struct ForDevice {
    std::optional<int> device;  // Nothing for all.
  };

  std::variant<const StreamInfo*, work::EventRecord, ForDevice> target;
};

struct Annotation {
  enum class Kind : uint8_t { kMark, kRangeStart, kRangeEnd };

  Kind kind;
  uint64_t range;  // Never reused.
  std::string message;
  std::string domain;
};

// Remembers a call, in case another process turns out to have made one that does not match it.
class Witness {
 public:
  struct Side {
    const char* function;  // A literal.
    std::string action;
  };

  virtual ~Witness() = default;

  // Where the call was made, for the other process's witness. It has at most `limit` bytes.
  virtual std::string testimony(size_t limit) = 0;
  // The testimony is empty if the other process had no witness.
  virtual void report_mismatch(const std::string& message, const std::string& own_action,
                               const Side& other, const std::string& other_testimony) = 0;
};

class Observer : public CallObserver {
 public:
  virtual void runtime_initialised() {}
  virtual void runtime_finalised() {}
  // Not of a device's default context.
  virtual void context_created(const void* /*context*/, int /*device*/) {}
  virtual void context_destroyed(const void* /*context*/) {}
  virtual void device_set(int /*device*/) {}
  virtual void device_reset(int /*device*/, bool /*forced*/) {}
  // The thread does what needs a context on an NPU, with a stream or without. `current` is the
  // device of its context, if it has one.
  virtual void context_needed(std::optional<int> /*current*/, const StreamInfo* /*stream*/) {}

  // Against the chip that Foothill presents. An operator's call is judged at the end of phase 1.
  virtual void call_judged(const chips::Call& /*call*/, const chips::Ruling& /*ruling*/) {}

  virtual void stream_created(const StreamInfo& /*stream*/) {}
  // Its work may go on.
  virtual void stream_destroyed(const StreamInfo& /*stream*/) {}
  // The program has made a stream in a context, and has destroyed it. In between, several streams
  // of that name may be created and destroyed.
  virtual void stream_joined(const StreamInfo& /*stream*/, const void* /*context*/) {}
  virtual void stream_left(uint64_t /*name*/) {}

  // With the size that the program asked for. A free is announced before it waits for the streams.
  virtual void allocated(const Allocation& /*allocation*/) {}
  virtual void freed(const Allocation& /*allocation*/) {}
  // Of either kind of device memory. `total` is what the device would hold with it.
  virtual void memory_requested(int /*device*/, int64_t /*size*/, int64_t /*total*/,
                                bool /*is_granted*/) {}
  // Of virtual memory. An unmapping too is announced before it waits.
  virtual void reserved(const Allocation& /*addresses*/) {}
  virtual void unreserved(const Allocation& /*addresses*/) {}
  virtual void mapped(const Allocation& /*mapping*/, const void* /*physical*/) {}
  virtual void unmapped(const Allocation& /*mapping*/, const void* /*physical*/) {}

  // Other processes can write the allocation or the reservation around this address from now on.
  virtual void memory_shared(const void* /*address*/) {}
  // Operators may use this host memory until it is unregistered.
  virtual void host_registered(const void* /*start*/, int64_t /*size*/) {}
  virtual void host_unregistered(const void* /*start*/) {}

  // A pool of the program's hands out a part of its memory, and takes the part that starts there
  // back.
  virtual void region_registered(const void* /*start*/, uint64_t /*size*/) {}
  virtual void region_unregistered(const void* /*start*/) {}
  // The program's own label on the timeline of its thread, or on a stream's.
  virtual void annotated(const Annotation& /*annotation*/, const StreamInfo* /*stream*/) {}

  virtual void capture_began() {}
  virtual void capture_ended() {}
  // Captured work is submitted only when it is replayed, each time between the last two of these.
  virtual void node_captured(const void* /*graph*/, size_t /*node*/) {}
  virtual void node_replay_began(const void* /*graph*/, size_t /*node*/) {}
  virtual void node_replay_ended() {}

  // The workspace size that phase 1 should report. The largest answer counts.
  virtual uint64_t workspace_wanted(const Plan& /*plan*/) { return 0; }
  // Of the current call.
  virtual std::shared_ptr<Witness> call_witness() { return nullptr; }

  // Just before and just after the stream's queue is given the work; without a stream, around
  // synchronous work. The first may throw to refuse it, and if it does not, the second follows.
  // Observers nest: the last one installed is nearest to the queue.
  virtual void before_work(const StreamInfo* /*stream*/, const Work& /*work*/) {}
  virtual void after_work(const StreamInfo* /*stream*/, const Work& /*work*/, bool /*accepted*/) {}

  // On the thread that runs it.
  virtual void callback_began(const work::Callback& /*callback*/) {}
  virtual void callback_ended(const work::Callback& /*callback*/) {}

  // `finished` says that all which was queued before wait_began is done. Waits do not nest.
  virtual void wait_began(const Wait& /*wait*/) {}
  virtual void wait_ended(const Wait& /*wait*/, bool /*finished*/) {}
  // One of these follows when a synchronisation has looked for the stream's first fault.
  virtual void fault_taken(const StreamInfo& /*stream*/, const Error& /*fault*/) {}
  virtual void found_no_fault(const StreamInfo& /*stream*/) {}

  // In exit, after the program's handlers and destructors. Streams may still be working. An
  // observer may change the status. If is_in_call is set, it must take no lock and no memory.
  virtual void process_ending(int* /*status*/) {}
};

// See install_call_observers.
void install_observers(const std::vector<Observer*>& observers);

uint64_t workspace_wanted(const Plan& plan);
// Null unless an observer has one.
std::shared_ptr<Witness> call_witness();

void submit_observed(const StreamInfo* stream, const Work& work, FunctionRef<void()> give);

// Calls `give`, which hands the work to the stream's queue or, without one, to the back end.
template <class Item, class Give>
void submit(const StreamInfo* stream, const Item& item, const Give& give) {
  if (is_observed()) [[unlikely]] {
    return submit_observed(stream, item, give);
  }
  give();
}

bool await_observed(const Wait& wait, FunctionRef<bool()> finish);

// Calls `finish`, which returns whether the work has finished.
template <class Target, class Finish>
bool await(const Target& target, const Finish& finish) {
  if (is_observed()) [[unlikely]] {
    return await_observed({target}, finish);
  }
  return finish();
}

}  // namespace foothill
