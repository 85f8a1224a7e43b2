#include "recording.h"

#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "base/error.h"

namespace foothill::msprof {
namespace {

using nlohmann::json;
namespace fs = std::filesystem;

json read_json(const fs::path& path) {
  std::ifstream file(path);
  json value = json::parse(file, nullptr, false);
  if (value.is_discarded()) {
    throw std::runtime_error(foothill::quoted(path.native()) + " is missing, or is no JSON");
  }
  return value;
}

// torch-npu takes its own events' times from the raw clock, which the steady one drifts from. Both
// were read at the start and at the end, so that a launch falls within the call that made it.
class WallClock {
 public:
  explicit WallClock(const fs::path& host) {
    const json start = read_json(host / "start_info");
    wall_ = 1000 * number(start, "collectionTimeBegin");
    steady_ = number(start, "clockMonotonic");
    if (!fs::exists(host / "end_info")) return;  // The program did not stop the recording.
    const json end = read_json(host / "end_info");
    const auto elapsed = [&](const char* key) {
      return static_cast<double>(number(end, key) - number(start, key));
    };
    rate_ = elapsed("clockMonotonicRaw") / elapsed("clockMonotonic");
  }

  int64_t operator()(double microseconds) const {
    return wall_ + std::llround((1000 * microseconds - static_cast<double>(steady_)) * rate_);
  }

 private:
  static int64_t number(const json& clocks, const char* key) {
    return std::stoll(clocks.at(key).get<std::string>());
  }

  int64_t wall_;
  int64_t steady_;
  double rate_ = 1;
};

struct StreamTrack {
  int device;
  long stream;  // NOLINT(google-runtime-int): for sscanf
};

std::optional<StreamTrack> stream_named(const std::string& name) {
  StreamTrack track{};
  const size_t start = name.starts_with("default ") ? std::strlen("default ") : 0;
  const char* text = &name[start];
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the tracer wrote the numbers
  const int count = std::sscanf(text, "stream %ld on device %d", &track.stream, &track.device);
  return count == 2 ? std::optional(track) : std::nullopt;
}

}  // namespace

Recording read_recording(const fs::path& folder) {
  const WallClock wall_time(folder / "host");
  json trace = read_json(folder / "host/trace.json");
  Recording recording;
  std::map<int64_t, StreamTrack> streams;
  std::map<uint64_t, Launch> launches;
  for (json& event : trace.at("traceEvents")) {
    const std::string phase = event.at("ph");
    const int64_t track = event.at("tid");
    recording.pid = event.at("pid");
    if (phase == "M") {
      if (event.at("name") != "thread_name") continue;
      if (const auto stream = stream_named(event.at("args").at("name"))) streams[track] = *stream;
      continue;
    }
    const int64_t time = wall_time(event.at("ts"));
    if (phase == "s") {
      launches[event.at("id")] = {track, time};
    } else if (phase == "f") {
      // An arrow's end follows the slice that it leads to.
      if (!recording.tasks.empty()) recording.tasks.back().launch = launches[event.at("id")];
    } else if (phase == "X") {
      Slice slice{event.at("name"),
                  event.at("cat"),
                  track,
                  time,
                  std::llround(1000 * event.at("dur").get<double>()),
                  event.value("args", json::object())};
      const auto stream = streams.find(track);
      if (stream == streams.end()) {
        recording.calls.push_back(std::move(slice));
      } else {
        recording.tasks.push_back(
            {std::move(slice), stream->second.device, stream->second.stream, {}});
      }
    } else {
      event["ts"] = time;
      recording.labels.push_back(std::move(event));
    }
  }
  return recording;
}

}  // namespace foothill::msprof
