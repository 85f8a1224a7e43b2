#include "trace/trace_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/arithmetic.h"
#include "base/error.h"
#include "trace/events.h"

namespace foothill::trace {
namespace {

constexpr std::string_view kHead = R"({"displayTimeUnit":"ns","traceEvents":[)";
constexpr std::string_view kTail = "\n]}\n";

// A signal that ends the process cuts a write short, but only between two pages.
constexpr int64_t kPage = 4096;
static_assert(kHead.size() + Events::kMaxBytes + kTail.size() <= kPage);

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

// Replaces "]}" just before a page's start, and the blanks just after, by "  ]}". A write could be
// cut between the two pages, and one instruction cannot. Returns whether the file can be mapped.
bool move_tail_across(int descriptor, int64_t page_start) {
  const int64_t system_page = sysconf(_SC_PAGESIZE);
  const int64_t begin = (page_start - 2) / system_page * system_page;
  const size_t size = page_start + 2 - begin;
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, begin);
  if (pages == MAP_FAILED) return false;
  struct [[gnu::packed, gnu::may_alias]] Word {
    uint32_t bytes;
  };
  volatile char* tail = static_cast<char*>(pages) + size - sizeof(Word);
  // Each page takes its fault first: on Arm, a fault can leave a store half done.
  tail[0] = ']';
  tail[3] = ' ';
  reinterpret_cast<volatile Word*>(tail)->bytes =
      std::bit_cast<uint32_t>(std::array{' ', ' ', ']', '}'});
  munmap(pages, size);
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
  const int lowest = open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | flags, 0666);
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
    write_before_tail(std::string(kHead) + first.text().substr(1));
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
  while (!events.empty()) {
    const auto room = static_cast<size_t>(kPage - end_of_events_ % kPage) - kTail.size();
    const size_t size =
        events.size() <= room ? events.size() : events.rfind(Events::kSeparator, room);
    size > 0 ? write_before_tail(events.substr(0, size)) : start_next_page();
    events.remove_prefix(size);
  }
}

void TraceFile::write_before_tail(std::string_view text) {
  if (!write_at(descriptor_, std::string(text).append(kTail), end_of_events_)) restore_and_refuse();
  end_of_events_ += std::ssize(text);
}

void TraceFile::start_next_page() {
  const int64_t page_start = round_up(end_of_events_, kPage);
  const std::string padding(page_start - end_of_events_ - 2, ' ');
  if (!write_at(descriptor_, padding + "]}  ", end_of_events_) ||
      !(move_tail_across(descriptor_, page_start) ||
        write_at(descriptor_, "  ]}", page_start - 2))) {
    restore_and_refuse();
  }
  end_of_events_ = page_start;
}

void TraceFile::restore_and_refuse() const {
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
