#include "trace/events.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <iterator>
#include <nlohmann/json.hpp>

namespace foothill::trace {
namespace {

// Names of programs and threads may hold any bytes.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void Events::add(char phase, Track track, std::string_view name, std::string_view rest,
                 const Details& details) {
  const auto out = std::back_inserter(text_);
  fmt::format_to(out, ",\n{{\"ph\":\"{}\",\"pid\":{},\"tid\":{},\"name\":{}{}", phase, getpid(),
                 track, json_string(name), rest);
  const char* before = R"(,"args":{)";
  for (const auto& [key, value] : details) {
    fmt::format_to(out, "{}{}:{}", std::exchange(before, ","), json_string(key),
                   json_string(value));
  }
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
