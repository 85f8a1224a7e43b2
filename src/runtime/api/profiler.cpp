// Entry points of the profiler. They lay its results out as msprof and torch-npu expect.
#include <fmt/format.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <mutex>

#include "acl/acl_prof.h"
#include "base/boundary.h"
#include "base/handle_table.h"
#include "runtime/backend_choice.h"
#include "runtime/device.h"
#include "runtime/stream_handles.h"

using namespace foothill;
namespace fs = std::filesystem;

namespace {

constexpr size_t kMaxTextBytes = 4096;

struct Profile {
  ForkSafe<std::mutex> mutex;
  fs::path results;    // Empty unless the profiler is initialised.
  fs::path recording;  // Empty unless one is under way.
  int count = 0;
};

Profile& profile() {
  static Profile& instance = *new Profile;
  return instance;
}

// Each holds its devices.
constinit HandleTable<std::vector<uint32_t>, HandleKind::kProfilerConfig> configs;

std::string text_of(const char* name, const char* text, size_t length) {
  if (length == 0 || length > kMaxTextBytes) {
    fail(ACL_ERROR_INVALID_PARAM, "{} has a length of {}; pass 1 to {}", name, length,
         kMaxTextBytes);
  }
  return {&required(name, text), strnlen(text, length)};
}

// torch-npu refuses to read a folder that others can write.
void make_folder(const fs::path& path) {
  std::error_code error;
  if (fs::create_directories(path, error)) {
    fs::permissions(path, fs::perms::group_write | fs::perms::others_write,
                    fs::perm_options::remove, error);
  }
  if (error) {
    fail(ACL_ERROR_INVALID_FILE, "the folder {} cannot be made: {}",
         foothill::quoted(path.native()), error.message());
  }
}

int64_t nanoseconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// The trace is in the steady clock, torch-npu's events in the raw one, and the results in wall
// time.
void write_clocks(const fs::path& path) {
  std::ofstream file(path);
  file << fmt::format(
      R"({{"collectionTimeBegin": "{}", "clockMonotonicRaw": "{}", "clockMonotonic": "{}"}})",
      nanoseconds_of(CLOCK_REALTIME) / 1000, nanoseconds_of(CLOCK_MONOTONIC_RAW),
      nanoseconds_of(CLOCK_MONOTONIC));
  if (!file.flush()) {
    fail(ACL_ERROR_WRITE_FILE, "{} cannot be written", foothill::quoted(path.native()));
  }
}

void stop(Profile& state) {
  stop_recording();
  write_clocks(std::exchange(state.recording, {}) / "host/end_info");
}

}  // namespace

aclError aclprofInit(const char* profilerResultPath, size_t length) {
  return guarded(__func__, [&] {
    const fs::path path = text_of("profilerResultPath", profilerResultPath, length);
    const std::lock_guard lock(profile().mutex);
    if (!profile().results.empty()) {
      fail(ACL_ERROR_REPEAT_INITIALIZE, "the profiler is initialised; call aclprofFinalize first");
    }
    make_folder(path);
    profile().results = fs::absolute(path);
  });
}

aclError aclprofFinalize() {
  return guarded(__func__, [&] {
    const std::lock_guard lock(profile().mutex);
    if (profile().results.empty()) fail(ACL_ERROR_PROF_NOT_RUN, "aclprofInit has not been called");
    profile().results.clear();
    if (!profile().recording.empty()) stop(profile());
  });
}

aclprofConfig* aclprofCreateConfig(uint32_t* deviceIdList, uint32_t deviceNums,
                                   aclprofAicoreMetrics /*aicoreMetrics*/,
                                   const aclprofAicoreEvents* /*aicoreEvents*/,
                                   uint64_t /*dataTypeConfig*/) {
  return guarded_create<aclprofConfig>(__func__, [&] {
    if (deviceNums == 0 || deviceNums > kMaxDevices) {
      fail(ACL_ERROR_INVALID_PARAM, "deviceNums is {}; pass 1 to {}", deviceNums, kMaxDevices);
    }
    const std::span devices(&required("deviceIdList", deviceIdList), deviceNums);
    for (const uint32_t device : devices) check_device("deviceIdList", static_cast<int>(device));
    return configs.emplace(devices.begin(), devices.end());
  });
}

aclError aclprofDestroyConfig(const aclprofConfig* profilerConfig) {
  return guarded(__func__,
                 [&] { configs.erase(profilerConfig, "profilerConfig", ACL_ERROR_INVALID_PARAM); });
}

aclError aclprofStart(const aclprofConfig* profilerConfig) {
  return guarded(__func__, [&] {
    const auto devices = configs.copy(profilerConfig, "profilerConfig", ACL_ERROR_INVALID_PARAM);
    Profile& state = profile();
    const std::lock_guard lock(state.mutex);
    if (state.results.empty()) fail(ACL_ERROR_PROF_NOT_RUN, "aclprofInit has not been called");
    if (!state.recording.empty()) {
      fail(ACL_ERROR_PROF_ALREADY_RUN, "a recording is under way; call aclprofStop first");
    }
    const fs::path folder =
        state.results / fmt::format("PROF_{:06}_{}_{}", ++state.count,
                                    nanoseconds_of(CLOCK_REALTIME) / 1'000'000, getpid());
    make_folder(folder);
    make_folder(folder / "host");
    for (const uint32_t device : devices) make_folder(folder / fmt::format("device_{}", device));
    write_clocks(folder / "host/start_info");
    start_recording(folder / "host/trace.json");
    state.recording = folder;
  });
}

aclError aclprofStop(const aclprofConfig* profilerConfig) {
  return guarded(__func__, [&] {
    configs.at(profilerConfig, "profilerConfig", ACL_ERROR_INVALID_PARAM);
    const std::lock_guard lock(profile().mutex);
    if (profile().recording.empty()) {
      fail(ACL_ERROR_PROF_NOT_RUN, "no recording is under way; call aclprofStart first");
    }
    stop(profile());
  });
}

aclError aclprofMarkEx(const char* msg, size_t msgLen, aclrtStream stream) {
  return guarded(__func__, [&] {
    announce({Annotation::Kind::kMark, 0, text_of("msg", msg, msgLen), "default"}, stream);
  });
}

int32_t halGetAPIVersion(int32_t* version) {
  return guarded(__func__, [&] { required("version", version) = 0; });
}
