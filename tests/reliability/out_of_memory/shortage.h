// Makes the process run short at a chosen point. Each request for memory or for a thread is a
// point, if the runtime makes it: on a thread of its own, or inside a call that is under way.
#pragma once

#include <cstdint>

namespace foothill::test::shortage {

enum class Duration : uint8_t { kOneRequest, kUntilEnded };

// Counts from 0.
void begin_at(int64_t point, Duration duration);
void end();
bool has_struck();

// Marks the test's thread as being inside the runtime.
class InsideCall {
 public:
  InsideCall();
  ~InsideCall();
  InsideCall(const InsideCall&) = delete;
  InsideCall& operator=(const InsideCall&) = delete;
};

// From operator new.
int64_t live_blocks();

// Threads that are detached after the first call can be awaited with the second.
void keep_threads();
void join_kept_threads();

}  // namespace foothill::test::shortage
