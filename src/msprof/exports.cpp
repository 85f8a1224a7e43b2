#include "exports.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "base/error.h"

namespace foothill::msprof {
namespace {

using nlohmann::json;
namespace fs = std::filesystem;

// Above any process's id, so that each device is a group of its own in a viewer.
constexpr int64_t kFirstDevicePid = 10'000'000;

// As text, since a double cannot hold the nanoseconds of a wall time.
std::string microseconds(int64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

bool is_kernel(const Task& task) {
  return task.category == "operator" || task.category == "collective";
}

const char* core_of(const Task& task) {
  return task.category == "collective" ? "COMMUNICATION" : "AI_CORE";
}

void write_file(const fs::path& path, const std::string& text) {
  std::ofstream file(path);
  if (!(file << text).flush()) {
    throw std::runtime_error(foothill::quoted(path.native()) + " cannot be written");
  }
}

json event_of(const char* phase, const std::string& name, int64_t pid, int64_t track,
              int64_t time) {
  return {{"ph", phase}, {"name", name}, {"pid", pid}, {"tid", track}, {"ts", microseconds(time)}};
}

json slice_of(const Slice& slice, int64_t pid, int64_t track) {
  json event = event_of("X", slice.name, pid, track, slice.begin);
  event["dur"] = static_cast<double>(slice.duration) / 1000;
  event["args"] = slice.details;
  return event;
}

json metadata(const char* kind, int64_t pid, int64_t track, const char* key,
              const std::string& text) {
  return {{"ph", "M"}, {"name", kind}, {"pid", pid}, {"tid", track}, {"args", {{key, text}}}};
}

std::string timeline(const Recording& recording) {
  json events = json::array();
  for (Slice call : recording.calls) {
    call.name = "AscendCL@" + call.name;
    events.push_back(slice_of(call, recording.pid, call.track));
  }
  for (json label : recording.labels) {
    label["ts"] = microseconds(label.at("ts"));
    events.push_back(std::move(label));
  }
  std::set<std::pair<int, int64_t>> named;
  for (size_t number = 0; number < recording.tasks.size(); ++number) {
    const Task& task = recording.tasks[number];
    const int64_t pid = kFirstDevicePid + task.device;
    if (named.emplace(task.device, task.stream).second) {
      events.push_back(metadata("process_name", pid, 0, "name", "Ascend Hardware"));
      events.push_back(
          metadata("process_labels", pid, 0, "labels", fmt::format("NPU {}", task.device)));
      events.push_back(
          metadata("thread_name", pid, task.stream, "name", fmt::format("Stream {}", task.stream)));
    }
    events.push_back(slice_of(task, pid, task.stream));
    if (is_kernel(task)) events.back()["args"]["Task Type"] = core_of(task);
    const json arrow{{"cat", "HostToDevice"}, {"id", number}, {"bp", "e"}};
    events.push_back(
        event_of("s", "HostToDevice", recording.pid, task.launch.thread, task.launch.time));
    events.back().update(arrow);
    events.push_back(event_of("f", "HostToDevice", pid, task.stream, task.begin));
    events.back().update(arrow);
  }
  return events.dump();
}

// The names in these tables are Foothill's own, and need no quoting.
std::string kernel_table(const Recording& recording) {
  std::string text =
      "Device_id,Stream ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),"
      "Task Wait Time(us),Block Num\n";
  std::map<int64_t, int64_t> ends;
  for (const Task& task : recording.tasks) {
    if (!is_kernel(task)) continue;
    int64_t& end = ends.try_emplace(task.stream, task.begin).first->second;
    text += fmt::format("{0},{1},{2},{2},{3},{4},{5},{6},1\n", task.device, task.stream, task.name,
                        core_of(task), microseconds(task.begin), microseconds(task.duration),
                        microseconds(std::max<int64_t>(task.begin - end, 0)));
    end = task.begin + task.duration;
  }
  return text;
}

// Durations, by the text that starts their row.
class Statistics {
 public:
  void add(const std::string& key, int64_t duration) {
    Row& row = rows_.try_emplace(key, Row{key}).first->second;
    ++row.count;
    row.total += duration;
    row.least = std::min(row.least, duration);
    row.most = std::max(row.most, duration);
    total_ += duration;
  }

  // The largest total comes first.
  std::string table(const std::string& headings) const {
    std::vector<Row> rows;
    rows.reserve(rows_.size());
    for (const auto& [key, row] : rows_) rows.push_back(row);
    std::ranges::stable_sort(rows, std::greater(), &Row::total);
    std::string text =
        headings + ",Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)\n";
    for (const Row& row : rows) {
      text += fmt::format("{},{},{},{},{},{},{:.3f}\n", row.key, row.count, microseconds(row.total),
                          microseconds(row.least), microseconds(row.total / row.count),
                          microseconds(row.most),
                          100 * static_cast<double>(row.total) / static_cast<double>(total_));
    }
    return text;
  }

 private:
  struct Row {
    std::string key;
    int64_t count = 0;
    int64_t total = 0;
    int64_t least = INT64_MAX;
    int64_t most = 0;
  };

  std::map<std::string, Row> rows_;
  int64_t total_ = 0;
};

}  // namespace

void write_exports(const Recording& recording, const fs::path& folder) {
  Statistics kernels;
  for (const Task& task : recording.tasks) {
    if (!is_kernel(task)) continue;
    kernels.add(fmt::format("{},{},{}", task.device, task.name, core_of(task)), task.duration);
  }
  Statistics calls;
  for (const Slice& call : recording.calls) calls.add("host,acl," + call.name, call.duration);
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::group_write | fs::perms::others_write,
                  fs::perm_options::remove);
  // torch-npu reads the timeline as soon as there is a table, so the timeline comes first.
  write_file(folder / "msprof_1.json", timeline(recording));
  write_file(folder / "op_summary_1.csv", kernel_table(recording));
  write_file(folder / "op_statistic_1.csv", kernels.table("Device_id,OP Type,Core Type"));
  write_file(folder / "api_statistic_1.csv", calls.table("Device_id,Level,API Name"));
}

}  // namespace foothill::msprof
