// Writes of a word of device memory, and waits for one, in stream order.
#pragma once

#include <chrono>

#include "runtime/stream.h"

namespace foothill {

void write_value(const Stream& stream, void* word, uint64_t value);
// `condition` is an ACL_STREAM_WAIT_VALUE_ constant.
void wait_for_value(const Stream& stream, void* word, uint64_t value, uint32_t condition);

// The same for a word of the runtime's own, which lives while work or a graph needs it.
using HostWord = std::shared_ptr<uint64_t>;
enum class WordUpdate : uint8_t { kReplace, kRaise };
void write_value(const Stream& stream, const HostWord& word, uint64_t value, WordUpdate update);
void wait_for_value(const Stream& stream, const HostWord& word, uint64_t value, uint32_t condition);

// A wait that lasts longer ends with a fault. 0 is no limit.
void set_value_wait_timeout(std::chrono::seconds timeout);

}  // namespace foothill
