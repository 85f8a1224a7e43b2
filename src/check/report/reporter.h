#pragma once

#include <atomic>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/settings.h"
#include "check/report/finding.h"
#include "check/report/suppressions.h"

namespace foothill::check {

// Writes each distinct finding once, as it happens, and counts its repeats.
class Reporter {
 public:
  // Throws if a file cannot be used.
  explicit Reporter(const CheckSettings& settings);

  // Whether a finding or a suppression needs the native frames of PyTorch.
  bool needs_all_frames() const;

  void report(const Finding& finding);

  // Adds a line to the ledger, for the summary of `foothill check`.
  void note(std::string_view line);
  static void note_unchecked(size_t launches);

  void write_summary() const;

  // The status that a process which exits with `status` should have. Needs no lock.
  int exit_status(int status) const;

  // Leaves the findings so far to a test runner. They no longer decide the exit status, and each is
  // reported anew if it happens again.
  void hand_over();

  // Drops all findings meanwhile. Needs no lock.
  void mute(bool is_muted) { is_muted_ = is_muted; }

  // A child answers only for what it does itself.
  void restart_in_child();

 private:
  struct Tally {
    Finding finding;
    int64_t count;
  };

  static constexpr int kSuppressed = -1;

  // To the JSON file. Returns the same as text.
  std::string write_repeats() const;
  void forget_findings();

  bool strict_;
  bool all_frames_;
  std::atomic<bool> fails_{false};
  std::atomic<bool> is_muted_{false};
  bool takes_notes_ = true;
  std::vector<Suppression> suppressions_;
  std::string json_path_;
  std::string ledger_path_;
  int handed_over_ = 0;
  std::vector<Tally> tallies_;
  std::unordered_map<std::string, int> positions_;  // In tallies_, or kSuppressed.
};

}  // namespace foothill::check
