#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace foothill::trace {

// A file of Chrome trace events that is whole JSON at every moment, whatever ends the process.
// No event straddles two pages of the file, so that each write is within one.
class TraceFile {
 public:
  // Takes `wanted` if that is empty or absent, and else a name with the process's number in it.
  // Throws if neither can be written.
  explicit TraceFile(const std::filesystem::path& wanted);
  ~TraceFile();
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;

  const std::string& path() const { return path_; }

  // Takes the text of Events. Throws if it cannot be written; the file then stays whole.
  void append(std::string_view events);

 private:
  bool claim(const std::filesystem::path& path);
  void open_path(int flags);
  bool is_open() const;
  void write_before_tail(std::string_view text);
  void start_next_page();
  [[noreturn]] void restore_and_refuse() const;
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string path_;
  int descriptor_ = -1;
  struct stat claimed_ {};
  int64_t end_of_events_ = 0;
};

}  // namespace foothill::trace
