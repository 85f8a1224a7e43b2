#include "trace/trace_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "trace/events.h"

namespace foothill::trace {
namespace {

constexpr std::string_view kHead = R"({"displayTimeUnit":"ns","traceEvents":[)";
constexpr std::string_view kTail = "\n]}\n";

bool write_at(int descriptor, std::string_view text, int64_t offset) {
  while (!text.empty()) {
    const ssize_t written = pwrite(descriptor, text.data(), text.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    text.remove_prefix(written);
    offset += written;
  }
  return true;
}

}  // namespace

TraceFile::TraceFile(const std::filesystem::path& wanted) {
  try {
    std::filesystem::path path = wanted;
    // A process keeps its number when it runs another program.
    for (int attempt = 1; !claim(path); ++attempt) {
      const std::string number =
          std::to_string(getpid()) + (attempt > 1 ? "-" + std::to_string(attempt) : "");
      path.replace_filename(wanted.stem().string() + "." + number + wanted.extension().string());
    }
  } catch (...) {
    if (descriptor_ >= 0) close(descriptor_);
    throw;
  }
}

TraceFile::~TraceFile() {
  if (is_open()) close(descriptor_);
}

void TraceFile::open_path(int flags) {
  // Opening a pipe that nobody reads would otherwise wait.
  const int lowest = open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | flags, 0666);
  if (lowest < 0) refuse(std::strerror(errno));
  // That number may be of a standard stream which is closed, and which the program writes to.
  descriptor_ = fcntl(lowest, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int cause = errno;
  close(lowest);
  if (descriptor_ < 0) refuse(std::strerror(cause));
}

// Programs close descriptors that they do not know, and the number then goes to a file of theirs.
bool TraceFile::is_open() const {
  struct stat status {};
  return fstat(descriptor_, &status) == 0 && status.st_dev == claimed_.st_dev &&
         status.st_ino == claimed_.st_ino;
}

bool TraceFile::claim(const std::filesystem::path& path) {
  path_ = path;
  open_path(O_CREAT);
  flock(descriptor_, LOCK_EX);  // Processes that start together take turns at looking.
  if (fstat(descriptor_, &claimed_) != 0 || !S_ISREG(claimed_.st_mode))
    refuse("it is no plain file");
  const bool free = claimed_.st_size == 0;
  if (free) {
    Events first;
    first.name_process();
    append(std::string(kHead) + first.text().substr(1));
  }
  flock(descriptor_, LOCK_UN);
  if (!free) close(std::exchange(descriptor_, -1));
  return free;
}

void TraceFile::append(std::string_view events) {
  if (!is_open()) {
    open_path(0);
    if (!is_open()) {
      close(std::exchange(descriptor_, -1));
      refuse("another file has taken its place");
    }
  }
  if (write_at(descriptor_, std::string(events).append(kTail), end_of_events_)) {
    end_of_events_ += std::ssize(events);
    return;
  }
  const int cause = errno;
  const bool restored = end_of_events_ > 0 && write_at(descriptor_, kTail, end_of_events_);
  [[maybe_unused]] const int cut =
      ftruncate(descriptor_, restored ? end_of_events_ + std::ssize(kTail) : 0);
  refuse(std::strerror(cause));
}

void TraceFile::refuse(std::string_view cause) const {
  fail(ACL_ERROR_INVALID_PARAM, "FOOTHILL_TRACE leads to {}, which cannot be written: {}",
       foothill::quoted(path_), cause);
}

}  // namespace foothill::trace
