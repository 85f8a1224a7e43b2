#include "cli/ledger.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/ledger_marks.h"
#include "base/text.h"
#include "cli/environment.h"
#include "cli/failure.h"

namespace foothill::cli {
namespace {

struct stat add_findings(std::FILE* file, Ledger::Contents& contents) {
  std::fseek(file, 0, SEEK_SET);
  char* buffer = nullptr;
  for (size_t capacity = 0; getline(&buffer, &capacity, file) >= 0;) {
    const std::string_view line = buffer;
    if (line.starts_with(kLedgerNote)) {
      contents.notes.emplace_back(line.substr(kLedgerNote.size()));
      continue;
    }
    if (line.starts_with(kLedgerFinding)) {
      contents.findings.emplace_back(line.substr(kLedgerFinding.size()));
      continue;
    }
    const std::vector<std::string_view> words = split(trim(line), ' ');
    if (words.size() < 2) continue;
    std::string id(words[1]);
    const bool is_plain = id.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
    if (!is_plain) id = foothill::quoted(id);
    if (words[0] == "error") ++contents.errors.by_id[id];
    if (words[0] == "warning") ++contents.warnings.by_id[id];
  }
  std::free(buffer);
  struct stat status {};
  fstat(fileno(file), &status);
  contents.errors.has_uncounted |= (status.st_mode & kUncountedError) != 0;
  contents.warnings.has_uncounted |= (status.st_mode & kUncountedWarning) != 0;
  return status;
}

}  // namespace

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
  if (add_findings(file_, contents).st_nlink > 0) return contents;
  // The program has emptied the temporary folder, and a later process may have made the file anew.
  if (std::FILE* successor = std::fopen(path_.c_str(), "re")) {
    add_findings(successor, contents);
    std::fclose(successor);
    contents.nobody_came = false;
  }
  return contents;
}

}  // namespace foothill::cli
