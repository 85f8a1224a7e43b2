#include "cli/ledger.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "cli/environment.h"
#include "cli/failure.h"

namespace foothill::cli {

Ledger::Ledger() {
  const std::string folder = variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR");
  path_ = std::filesystem::absolute(folder) / "foothill-check-XXXXXX";
  const int descriptor = mkostemp(path_.data(), O_CLOEXEC);
  file_ = descriptor >= 0 ? fdopen(descriptor, "r") : nullptr;
  if (file_ == nullptr) {
    const char* cause = std::strerror(errno);
    throw Failure(kOwnFailure, "no temporary file can be made in {} ({}); set TMPDIR to a folder",
                  foothill::quoted(folder), cause);
  }
  watch_ = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
  if (inotify_add_watch(watch_, path_.c_str(), IN_OPEN) < 0) close(std::exchange(watch_, -1));
}

Ledger::~Ledger() {
  close(watch_);
  std::fclose(file_);
  unlink(path_.c_str());
}

Ledger::Contents Ledger::read() const {
  Contents contents;
  inotify_event event{};
  contents.nobody_came = ::read(watch_, &event, sizeof event) < 0 && errno == EAGAIN;
  std::fseek(file_, 0, SEEK_SET);
  for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), file_) != nullptr;) {
    const std::vector<std::string_view> words = split(trim(line.data()), ' ');
    if (words.size() < 2) continue;
    std::string id(words[1]);
    const bool is_plain = id.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
    if (!is_plain) id = foothill::quoted(id);
    if (words[0] == "error") ++contents.errors[id];
    if (words[0] == "warning") ++contents.warnings[id];
  }
  return contents;
}

}  // namespace foothill::cli
