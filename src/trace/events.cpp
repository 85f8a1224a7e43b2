#include "trace/events.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <iterator>
#include <nlohmann/json.hpp>

namespace foothill::trace {
namespace {

constexpr size_t kMaxNameBytes = 500;  // A byte may take six in JSON.
constexpr size_t kMaxValueBytes = 2048;
constexpr size_t kRoomForCount = 64;

// Names of programs and threads may hold any bytes.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void Events::add(char phase, Track track, std::string_view name, std::string_view rest,
                 const Details& details) {
  const size_t limit = text_.size() + kMaxBytes - kRoomForCount;
  const auto out = std::back_inserter(text_);
  fmt::format_to(out, R"({}{{"ph":"{}","pid":{},"tid":{},"name":{}{})", kSeparator, phase, getpid(),
                 track, json_string(name.substr(0, kMaxNameBytes)), rest);
  const char* before = R"(,"args":{)";
  size_t left_out = 0;
  for (const auto& [key, value] : details) {
    const std::string shown = fmt::format("{}{}", std::string_view(value).substr(0, kMaxValueBytes),
                                          value.size() > kMaxValueBytes ? "..." : "");
    const std::string entry = before + json_string(key) + ':' + json_string(shown);
    if (text_.size() + entry.size() > limit) {
      ++left_out;
      continue;
    }
    text_ += entry;
    before = ",";
  }
  if (left_out > 0) fmt::format_to(out, R"({}"left out":"{} more")", before, left_out);
  text_ += details.empty() ? "}" : "}}";
}

void Events::name_process() {
  add('M', 0, "process_name", "", {{"name", program_invocation_short_name}});
}

void Events::name_track(Track track, std::string_view name) {
  add('M', track, "thread_name", "", {{"name", std::string(name)}});
}

void Events::slice(Track track, std::string_view category, std::string_view name, Time begin,
                   Time end, const Details& details) {
  add('X', track, name,
      fmt::format(R"(,"cat":"{}","ts":{:.3f},"dur":{:.3f})", category, begin, end - begin),
      details);
}

void Events::instant(Track track, std::string_view name, Time time, const Details& details) {
  add('i', track, name, fmt::format(R"(,"s":"t","ts":{:.3f})", time), details);
}

// Ranges need not nest, so they are the format's asynchronous events.
void Events::annotate(const Annotation& annotation, Track track, Time time) {
  const Details details{{"domain", annotation.domain}};
  if (annotation.kind == Annotation::Kind::kMark) {
    return instant(track, annotation.message, time, details);
  }
  add(annotation.kind == Annotation::Kind::kRangeStart ? 'b' : 'e', track, annotation.message,
      fmt::format(R"(,"cat":"mstx","id":{},"ts":{:.3f})", annotation.range, time), details);
}

void Events::counter(std::string_view name, Time time, int64_t bytes) {
  add('C', 0, name, fmt::format(R"(,"ts":{:.3f},"args":{{"bytes":{}}})", time, bytes));
}

void Events::arrow_start(uint64_t arrow, Track track, Time time) {
  add('s', track, "launch", fmt::format(R"(,"cat":"launch","id":{},"ts":{:.3f})", arrow, time));
}

void Events::arrow_end(uint64_t arrow, Track track, Time time) {
  add('f', track, "launch",
      fmt::format(R"(,"cat":"launch","id":{},"bp":"e","ts":{:.3f})", arrow, time));
}

}  // namespace foothill::trace
