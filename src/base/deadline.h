#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

namespace foothill {

using Clock = std::chrono::steady_clock;

// When to give up waiting; empty for never.
using Deadline = std::optional<Clock::time_point>;

inline constexpr Deadline kNoDeadline;

// Returns whether `ready` came true in time.
template <class Predicate>
bool wait_until(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                const Deadline& deadline, const Predicate& ready) {
  if (deadline) return changed.wait_until(lock, *deadline, ready);
  changed.wait(lock, ready);
  return true;
}

}  // namespace foothill
