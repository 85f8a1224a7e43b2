#include "base/host.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <initializer_list>

#include "base/arithmetic.h"
#include "base/text.h"

namespace foothill {
namespace {

std::string read_line(const std::string& path) {
  std::string line;
  std::ifstream file(path);
  std::getline(file, line);
  return line;
}

// Field `position` of a one-line file. "max" and -1, which mean no limit, give nothing.
std::optional<int64_t> read_limit(const std::string& path, size_t position = 0) {
  const std::string line = read_line(path);
  const auto fields = split(line, ' ');
  const auto value = position < fields.size() ? parse_integer(fields[position]) : std::nullopt;
  return value > 0 ? value : std::nullopt;
}

void tighten(std::optional<int64_t>& limit, std::optional<int64_t> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

void apply_group(const std::string& directory, ContainerLimits& limits) {
  const auto apply_quota = [&](std::optional<int64_t> quota, std::optional<int64_t> period) {
    if (quota && period) tighten(limits.cpus, ceil_div(*quota, *period));
  };
  apply_quota(read_limit(directory + "/cpu.max"), read_limit(directory + "/cpu.max", 1));
  apply_quota(read_limit(directory + "/cpu.cfs_quota_us"),
              read_limit(directory + "/cpu.cfs_period_us"));
  for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
    tighten(limits.memory_bytes, read_limit(directory + file));
  }
}

// Counts a list such as "0-7,16-23".
int64_t count_cpus(const std::string& list) {
  int64_t count = 0;
  for (const std::string_view range : split(list, ',')) {
    const size_t dash = range.find('-');
    const auto first = parse_integer(range.substr(0, dash));
    const auto last =
        dash == std::string_view::npos ? first : parse_integer(range.substr(dash + 1));
    if (first && last) count += *last - *first + 1;
  }
  return count;
}

}  // namespace

ContainerLimits container_limits(const std::string& root) {
  ContainerLimits limits;
  std::ifstream memberships(root + "/proc/self/cgroup");
  // Each line is "id:controllers:path". Version 2 names no controllers.
  for (std::string line; std::getline(memberships, line);) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::string mount = root + "/sys/fs/cgroup/" + std::string(fields[1]);
    // A container sees its own group at the mount point, whatever the path says.
    apply_group(mount, limits);
    std::string group = line.substr(fields[0].size() + fields[1].size() + 2);
    for (; group.size() > 1 && group[0] == '/'; group.resize(group.rfind('/'))) {
      apply_group(mount + group, limits);
    }
  }
  return limits;
}

int usable_cpus() {
  std::array<cpu_set_t, 8> mask{};  // One cpu_set_t is too small for the largest machines.
  const int64_t cpus = sched_getaffinity(0, sizeof mask, mask.data()) == 0
                           ? CPU_COUNT_S(sizeof mask, mask.data())
                           : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(
      std::max<int64_t>(std::min(cpus, container_limits().cpus.value_or(cpus)), 1));
}

bool has_address_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

int64_t usable_memory() {
  const int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(physical, container_limits().memory_bytes.value_or(physical));
}

// Not sysconf, which on some CPUs adds up the caches of cores that a virtual machine does not have.
std::optional<int64_t> last_level_cache_bytes(int threads, const std::string& root) {
  std::optional<int64_t> largest;
  for (int index = 0;; ++index) {
    const std::string cache =
        root + "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
    const std::string size = read_line(cache + "/size");
    const auto kibibytes = parse_integer(std::string_view(size).substr(0, size.find('K')));
    if (!kibibytes) return largest;
    const int64_t sharers = count_cpus(read_line(cache + "/shared_cpu_list"));
    const int64_t caches = sharers > 0 ? ceil_div(threads, sharers) : 1;
    largest = std::max(largest.value_or(0), *kibibytes * kKiB * caches);
  }
}

}  // namespace foothill
