#include "trace/stream_log.h"

#include <algorithm>

namespace foothill::trace {
namespace {

// Above any thread's number.
constexpr Track kFirstStreamTrack = 1'000'000'000;

// The least that the file's digits can tell apart, twice. It keeps neighbours from touching.
constexpr Time kTick = 0.002;

}  // namespace

StreamLog::StreamLog(const StreamInfo& stream, std::string name)
    : track_(kFirstStreamTrack + static_cast<Track>(stream.number)), name_(std::move(name)) {}

void StreamLog::collect(Events& events, Totals& totals) {
  for (; !pending_.empty() && pending_.front().after->reached(); pending_.pop_front()) {
    const Item& item = pending_.front();
    if (item.annotation) {
      events.annotate(*item.annotation, track_, std::max(time_of(item.after->time()), free_since_));
      continue;
    }
    // A GPU's clock drifts from the host's, and threads that share a stream interleave their
    // fences.
    const Time begin = std::max({time_of(item.before->time()), item.launched + kTick, free_since_});
    const Time end = std::max(time_of(item.after->time()), begin + kTick);
    free_since_ = end + kTick;
    events.slice(track_, item.label.category, item.label.name, begin, end, item.label.details);
    events.arrow_end(item.arrow, track_, begin);
    if (item.label.is_work) totals.add(item.label.name, end - begin);
  }
}

}  // namespace foothill::trace
