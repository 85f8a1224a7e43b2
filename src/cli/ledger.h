// The file to which every process of a checked program adds a line for each distinct finding, and
// notes for the summary. A child's findings thus count even if its parent ignores its status.
#pragma once

#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace foothill::cli {

class Ledger {
 public:
  // The findings of one level.
  struct Counts {
    std::map<std::string, int> by_id;
    bool has_uncounted = false;  // The file could not be written.

    bool any() const { return has_uncounted || !by_id.empty(); }
  };

  struct Contents {
    Counts errors;
    Counts warnings;
    std::vector<std::string> notes;
    std::vector<std::string> findings;  // In JSON.
    bool nobody_came = false;           // Each process opens the file when it starts the runtime.
  };

  Ledger();
  ~Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  const std::string& path() const { return path_; }
  Contents read() const;

 private:
  std::string path_;
  std::FILE* file_;  // Kept open, since the program may empty the temporary folder.
  int watch_;        // Negative if the system has none to give.
};

}  // namespace foothill::cli
