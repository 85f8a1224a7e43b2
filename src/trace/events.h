// Events in Chrome's trace format, which Perfetto opens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/deadline.h"
#include "plan/observer.h"

namespace foothill::trace {

// Microseconds of the system's steady clock, so that the files of several processes line up.
using Time = double;

inline Time time_of(Clock::time_point point) {
  return std::chrono::duration<Time, std::micro>(point.time_since_epoch()).count();
}

// A thread's number, or one that no thread has.
using Track = int64_t;

using Details = std::vector<std::pair<std::string, std::string>>;

// The text of some events, each after a comma.
class Events {
 public:
  // Starts each event, and is nowhere within one.
  static constexpr std::string_view kSeparator = ",\n";
  // Of one event. Details that do not fit are cut.
  static constexpr size_t kMaxBytes = 4000;

  const std::string& text() const { return text_; }

  void name_process();
  void name_track(Track track, std::string_view name);
  void slice(Track track, std::string_view category, std::string_view name, Time begin, Time end,
             const Details& details = {});
  void instant(Track track, std::string_view name, Time time, const Details& details);
  void annotate(const Annotation& annotation, Track track, Time time);
  void counter(std::string_view name, Time time, int64_t bytes);

  // An arrow joins the slices that are under way at its two ends.
  void arrow_start(uint64_t arrow, Track track, Time time);
  void arrow_end(uint64_t arrow, Track track, Time time);

 private:
  void add(char phase, Track track, std::string_view name, std::string_view rest,
           const Details& details = {});

  std::string text_;
};

}  // namespace foothill::trace
