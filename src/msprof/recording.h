// What the profiler has recorded in one folder PROF_*.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

namespace foothill::msprof {

// A call on a thread, or an item of a stream's work.
struct Slice {
  std::string name;
  std::string category;
  int64_t track;
  int64_t begin;  // In nanoseconds of wall time, as all times here.
  int64_t duration;
  nlohmann::json details;
};

struct Launch {
  int64_t thread = 0;
  int64_t time = 0;
};

struct Task : Slice {
  int device;
  int64_t stream;
  Launch launch;
};

struct Recording {
  int64_t pid = 0;
  std::vector<Slice> calls;
  std::vector<Task> tasks;
  std::vector<nlohmann::json> labels;  // Trace events, whose "ts" is in nanoseconds.
};

// Throws if a file is missing or damaged.
Recording read_recording(const std::filesystem::path& folder);

}  // namespace foothill::msprof
