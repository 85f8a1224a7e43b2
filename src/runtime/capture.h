// Streams whose work goes into a graph. The order of the program's calls is one that satisfies
// every wait, so the work of all the streams in a capture becomes one sequence.
#pragma once

#include <memory>

#include "acl/acl_mdl.h"
#include "runtime/graph.h"

namespace foothill {

// What an event stands for that was recorded in a capture.
struct CapturePoint;

void begin_capture(const Stream& stream, aclmdlRICaptureMode mode);
aclmdlRI end_capture(const Stream& stream);
// For a stream that is destroyed. A capture that it began is lost.
void leave_capture(const Stream& stream);

void begin_task_group(const Stream& stream);
aclrtTaskGrp end_task_group(const Stream& stream);
void begin_task_update(const Stream& stream, aclrtTaskGrp group);
void end_task_update(const Stream& stream);

// Sets the calling thread's mode, and returns the one that it had.
aclmdlRICaptureMode exchange_capture_mode(aclmdlRICaptureMode mode);
// Holds a synchronous copy to the chip's rules for the captures that are in progress.
void enforce_limits_of_captures();

// Null unless the stream is capturing.
aclmdlRI graph_in_capture(const Stream& stream);
std::shared_ptr<const CapturePoint> capture_point(const Stream& stream);

// Throws `status` if it is. `refused` is what cannot be done then, such as "be synchronised".
void require_not_capturing(const Stream& stream, aclError status, const char* refused);

bool is_in_progress(const CapturePoint& point);
// Draws the stream into the point's capture, unless that has ended.
void wait_in_capture(const Stream& stream, const CapturePoint& point);

// These return whether the stream is capturing.
bool capture(const Stream& stream, const work::Launch& launch);
bool capture(const Stream& stream, const work::Copy& copy);
bool capture(const Stream& stream, const Fill& fill);

void submit_or_capture(const Stream& stream, const HostTask& task);

// As `submit`, for the work that a graph can hold.
template <class Item, class Give>
void submit_or_capture(const Stream& stream, const Item& item, const Give& give) {
  if (stream.seat().is_taken && capture(stream, item)) return;
  submit(stream.info(), item, give);
}

}  // namespace foothill
