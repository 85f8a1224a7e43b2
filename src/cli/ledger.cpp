#include "cli/ledger.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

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
}

Ledger::~Ledger() {
  std::fclose(file_);
  unlink(path_.c_str());
}

Ledger::Contents Ledger::read() const {
  Contents contents;
  std::rewind(file_);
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
