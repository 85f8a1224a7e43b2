#include "runtime/capture.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/fork.h"
#include "runtime/chip_limits.h"
#include "runtime/context.h"
#include "runtime/task_group.h"

namespace foothill {

// For each member of a capture, how many of its nodes come before some point.
using Progress = std::vector<size_t>;

struct Capture {
  std::shared_ptr<Graph> graph;   // Null once it has ended.
  std::vector<Progress> members;  // The first is the stream that began it.
  aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
  std::thread::id thread = std::this_thread::get_id();
  int open_groups = 0;
  std::map<const void*, size_t> awaited_words;  // With the member that waits for each.
};

struct CapturePoint {
  std::shared_ptr<Capture> capture;
  Progress progress;
};

namespace {

// Of all captures and seats.
constinit ForkSafe<std::mutex> captures_mutex;

std::vector<const Capture*>& captures_in_progress() {
  static auto& captures = *new std::vector<const Capture*>;
  return captures;
}

thread_local aclmdlRICaptureMode mode_of_thread = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

// Null unless the stream is capturing. It gives up its seat in one that has ended.
Capture* capture_of(const Stream& stream) {
  CaptureSeat& seat = stream.seat();
  if (seat.capture != nullptr && seat.capture->graph == nullptr) {
    seat.capture.reset();
    seat.group.reset();
    seat.group_work.reset();
    seat.is_taken = false;
  }
  return seat.capture.get();
}

void take_seat(const Stream& stream, const std::shared_ptr<Capture>& capture) {
  CaptureSeat& seat = stream.seat();
  seat.member = capture->members.size() - 1;
  seat.capture = capture;
  seat.is_taken = true;
}

aclmdlRI close(Capture& capture) {
  notify(&Observer::capture_ended);
  std::erase(captures_in_progress(), &capture);
  const std::shared_ptr<Graph> graph = std::move(capture.graph);
  graph->finish();
  return graph->handle();
}

void require_no_task_group(const Stream& stream) {
  const CaptureSeat& seat = stream.seat();
  if (seat.group == nullptr) return;
  fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS,
       "stream is in a task group, which takes only launches, copies and fills; call {} first",
       seat.capture != nullptr ? "aclmdlRICaptureTaskGrpEnd" : "aclmdlRICaptureTaskUpdateEnd");
}

bool holds(const void* base, Range bytes, const void* word) {
  return bytes.contains(reinterpret_cast<intptr_t>(word) - reinterpret_cast<intptr_t>(base));
}

bool may_write(const work::Launch& launch, const void* word) {
  return std::ranges::any_of(launch.arguments, [&](const Argument& each) {
    return each.is_output && holds(each.address, each.bytes, word);
  });
}
bool may_write(const work::Copy& copy, const void* word) {
  const Transfer& moved = copy.transfer;
  return holds(moved.target, {0, (moved.rows - 1) * moved.target_pitch + moved.width}, word);
}
bool may_write(const Fill& fill, const void* word) {
  return holds(fill.target, {0, fill.size}, word);
}
bool may_write(const HostTask& task, const void* word) {
  return task.awaited_word == nullptr &&
         std::ranges::any_of(task.memory, [&](const UsedMemory& each) {
           return holds(each.pointer, each.bytes, word);
         });
}

// A replay is one sequence, in which a wait would never get to a write that was captured after it.
template <class Item>
void require_no_later_release(const Capture& capture, size_t member, const Item& item) {
  for (const auto& [word, waiter] : capture.awaited_words) {
    if (waiter == member || !may_write(item, word)) continue;
    fail(
        ACL_ERROR_FEATURE_UNSUPPORTED,
        "another stream of this capture already waits for the word at {}; Foothill replays a graph "
        "in the order of the calls, so capture the write first, or use an event",
        word);
  }
}

template <class Item>
bool add_node(const Stream& stream, const Item& item) {
  const std::lock_guard lock(captures_mutex);
  Capture* capture = capture_of(stream);
  const CaptureSeat& seat = stream.seat();
  if (capture != nullptr) require_no_later_release(*capture, seat.member, item);
  if (seat.group != nullptr) {
    if constexpr (std::is_same_v<Item, HostTask>) require_no_task_group(stream);
    seat.group_work->add(item);
    return true;
  }
  if (capture == nullptr) return false;
  capture->graph->add(item);
  if constexpr (std::is_same_v<Item, HostTask>) {
    if (item.awaited_word != nullptr) capture->awaited_words[item.awaited_word] = seat.member;
  }
  ++capture->members[seat.member][seat.member];
  return true;
}

Capture& required_capture(const Stream& stream) {
  Capture* capture = capture_of(stream);
  if (capture == nullptr) {
    fail(ACL_ERROR_RT_STREAM_NOT_CAPTURED,
         "stream is not capturing; call aclmdlRICaptureBegin first");
  }
  return *capture;
}

}  // namespace

void begin_capture(const Stream& stream, aclmdlRICaptureMode mode) {
  enforce_chip_limit(chips::kGraphCapture);
  const std::lock_guard lock(captures_mutex);
  if (capture_of(stream) != nullptr) {
    fail(ACL_ERROR_RT_STREAM_CAPTURED,
         "stream is already capturing, and captures do not nest; call aclmdlRICaptureEnd first");
  }
  require_no_task_group(stream);
  const auto capture = std::make_shared<Capture>();
  capture->members.emplace_back(1);
  capture->mode = mode;
  captures_in_progress().reserve(captures_in_progress().size() + 1);
  capture->graph = create_graph(stream.device());
  captures_in_progress().push_back(capture.get());
  take_seat(stream, capture);
  notify(&Observer::capture_began);
}

aclmdlRI end_capture(const Stream& stream) {
  const std::lock_guard lock(captures_mutex);
  Capture* capture = &required_capture(stream);
  if (capture->open_groups > 0) {
    fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS,
         "a task group of this capture is open; call aclmdlRICaptureTaskGrpEnd first");
  }
  if (stream.seat().member != 0) {
    fail(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED,
         "stream joined the capture by an event; pass the stream that began it");
  }
  const Progress& joined = capture->members.front();
  for (size_t member = 1; member < capture->members.size(); ++member) {
    if (capture->members[member][member] > (member < joined.size() ? joined[member] : 0)) {
      fail(ACL_ERROR_RT_STREAM_UNJOINED,
           "stream has not waited for all the work of another stream in the capture; record an "
           "event there, and pass it to aclrtStreamWaitEvent first");
    }
  }
  return close(*capture);
}

void leave_capture(const Stream& stream) {
  if (!stream.seat().is_taken) return;
  std::unique_lock lock(captures_mutex);
  Capture* capture = capture_of(stream);
  if (capture == nullptr) return;
  if (const size_t member = stream.seat().member; member != 0) {
    if (stream.seat().group != nullptr) --capture->open_groups;
    capture->members[member][member] = 0;  // Nobody can wait for its work any more, or needs to.
    return;
  }
  aclmdlRI unwanted = close(*capture);
  lock.unlock();
  destroy_graph(unwanted);
}

void begin_task_group(const Stream& stream) {
  const std::lock_guard lock(captures_mutex);
  Capture& capture = required_capture(stream);
  require_no_task_group(stream);
  const std::shared_ptr<TaskGroup> group = create_task_group(stream.device());
  capture.graph->add_task_group(group->handle());
  CaptureSeat& seat = stream.seat();
  seat.group = group;
  seat.group_work = group->work();
  ++capture.open_groups;
}

aclrtTaskGrp end_task_group(const Stream& stream) {
  const std::lock_guard lock(captures_mutex);
  Capture& capture = required_capture(stream);
  CaptureSeat& seat = stream.seat();
  if (seat.group == nullptr) {
    fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS,
         "stream is in no task group; call aclmdlRICaptureTaskGrpBegin first");
  }
  capture.graph->add(seat.group->as_task());
  ++capture.members[seat.member][seat.member];
  --capture.open_groups;
  seat.group_work.reset();
  return std::exchange(seat.group, nullptr)->handle();
}

void begin_task_update(const Stream& stream, aclrtTaskGrp group) {
  std::shared_ptr<TaskGroup> target = find_task_group(group);
  require_not_capturing(stream, ACL_ERROR_RT_STREAM_CAPTURED, "update a task group");
  if (stream.device() != target->device()) {
    fail(ACL_ERROR_RT_STREAM_MODEL,
         "stream belongs to device {}, but handle was captured on device {}; pass a stream of that",
         stream.device(), target->device());
  }
  const std::lock_guard lock(captures_mutex);
  require_no_task_group(stream);
  CaptureSeat& seat = stream.seat();
  seat.group_work = std::make_shared<Graph>(target->device(), group);
  seat.group = std::move(target);
  seat.is_taken = true;
}

void end_task_update(const Stream& stream) {
  std::unique_lock lock(captures_mutex);
  CaptureSeat& seat = stream.seat();
  if (capture_of(stream) != nullptr || seat.group == nullptr) {
    fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS,
         "stream is updating no task group; call aclmdlRICaptureTaskUpdateBegin first");
  }
  const std::shared_ptr<TaskGroup> group = std::move(seat.group);
  const std::shared_ptr<Graph> work = std::move(seat.group_work);
  seat.is_taken = false;
  lock.unlock();
  group->update(stream, work);
}

aclmdlRICaptureMode exchange_capture_mode(aclmdlRICaptureMode mode) {
  return std::exchange(mode_of_thread, mode);
}

void enforce_limits_of_captures() {
  if (!are_calls_judged() || mode_of_thread == ACL_MODEL_RI_CAPTURE_MODE_RELAXED) return;
  const std::optional<int> device = device_of_thread();
  bool is_global = false;
  bool is_own = false;
  {
    const std::lock_guard lock(captures_mutex);
    for (const Capture* capture : captures_in_progress()) {
      // No source says what a capture forbids on other devices.
      if (capture->mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED ||
          capture->graph->device() != device) {
        continue;
      }
      is_global |= capture->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
      is_own |= capture->thread == std::this_thread::get_id();
    }
  }
  if (is_global && mode_of_thread == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL) {
    enforce_chip_limit(chips::kSyncCopyInGlobalCapture);
  } else if (is_own) {
    enforce_chip_limit(chips::kSyncCopyInThreadLocalCapture);
  }
}

aclmdlRI graph_in_capture(const Stream& stream) {
  if (!stream.seat().is_taken) return nullptr;
  const std::lock_guard lock(captures_mutex);
  const Capture* capture = capture_of(stream);
  return capture != nullptr ? capture->graph->handle() : nullptr;
}

std::shared_ptr<const CapturePoint> capture_point(const Stream& stream) {
  const CaptureSeat& seat = stream.seat();
  if (!seat.is_taken) return nullptr;
  const std::lock_guard lock(captures_mutex);
  if (capture_of(stream) == nullptr) return nullptr;
  return std::make_shared<CapturePoint>(
      CapturePoint{seat.capture, seat.capture->members[seat.member]});
}

void require_not_capturing(const Stream& stream, aclError status, const char* refused) {
  if (graph_in_capture(stream) == nullptr) return;
  fail(status, "stream is capturing a graph, so it cannot {}; call aclmdlRICaptureEnd first",
       refused);
}

bool is_in_progress(const CapturePoint& point) {
  const std::lock_guard lock(captures_mutex);
  return point.capture->graph != nullptr;
}

void wait_in_capture(const Stream& stream, const CapturePoint& point) {
  const std::lock_guard lock(captures_mutex);
  Capture& capture = *point.capture;
  if (capture.graph == nullptr) return;
  const Capture* own = capture_of(stream);
  if ((own != nullptr && own != &capture) || stream.device() != capture.graph->device()) {
    fail(ACL_ERROR_RT_CAPTURE_DEPENDENCY,
         "event was recorded in a capture, and stream belongs to another {}; pass an idle stream "
         "of the capture's device",
         own != nullptr ? "one" : "device");
  }
  require_no_task_group(stream);
  if (own == nullptr) {
    capture.members.emplace_back(capture.members.size() + 1);
    take_seat(stream, point.capture);
  }
  Progress& progress = capture.members[stream.seat().member];
  progress.resize(capture.members.size());
  for (size_t member = 0; member < point.progress.size(); ++member) {
    progress[member] = std::max(progress[member], point.progress[member]);
  }
}

bool capture(const Stream& stream, const work::Launch& launch) { return add_node(stream, launch); }
bool capture(const Stream& stream, const work::Copy& copy) { return add_node(stream, copy); }
bool capture(const Stream& stream, const Fill& fill) { return add_node(stream, fill); }

void submit_or_capture(const Stream& stream, const HostTask& task) {
  if (!stream.seat().is_taken || !add_node(stream, task)) task.queue(stream);
}

}  // namespace foothill
