// uninitialized-read. Work counts as done once it is judged: a lack of order is a race.
#pragma once

#include "check/rules/scene.h"
#include "check/touches.h"

namespace foothill::check {

// Checks the reads, and then records the writes.
void follow_writes(Scene& scene, const Caller& caller, const Touches& touches);

// For an operator that computes nothing. Clients pad and copy buffers that they have yet to fill,
// so that is no finding. If no byte of its inputs was written, its outputs stay unwritten.
void follow_move(Scene& scene, const Caller& caller, const Touches& touches);

// For an operator that copies one run of bytes as it is. The touches are the target and the source.
void follow_dense_copy(Scene& scene, const Caller& caller, const Touches& touches);

// A copy may move bytes that were never written, and they stay so.
void follow_copy(Scene& scene, const Transfer& transfer, const Touches& touches);

}  // namespace foothill::check
