#include "check/report/reporter.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/ledger_marks.h"
#include "python/pytorch.h"

namespace foothill::check {
namespace {

constexpr int kStatusWithFindings = 66;

// Past stdio, whose locks the program may hold, and in one piece among other processes' output.
bool write_all(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(file, text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

// Opened anew each time, since programs close descriptors that they do not know. Returns an errno.
int try_append(const std::string& path, std::string_view text) {
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  const int error = file >= 0 && write_all(file, text) ? 0 : errno;
  if (file >= 0) close(file);
  return error;
}

bool append(const std::string& path, std::string_view text) {
  const int error = path.empty() ? 0 : try_append(path, text);
  if (error == 0) return true;
  write_all(STDERR_FILENO, fmt::format("foothill check: {} cannot be written ({})\n",
                                       foothill::quoted(path), std::strerror(error)));
  return false;
}

// Absolute, since programs change directory.
std::string output_path(const char* variable, const std::string& path) {
  if (path.empty()) return path;
  if (const int error = try_append(path, ""); error != 0) {
    fail(ACL_ERROR_INVALID_PARAM,
         "{} is {}, which cannot be written ({}); name a writable file, or unset it", variable,
         foothill::quoted(path), std::strerror(error));
  }
  return std::filesystem::absolute(path);
}

std::string identity_of(const Finding& finding) {
  std::string identity = std::string(name(finding.id)) + finding.advice.for_c;
  for (const auto& [caller, action] : finding.parties) {
    identity += '\n' + caller.name() + action + caller.site->identity();
  }
  return identity;
}

// Some wheels fill the generator's seed and offset when a capture begins and again at each replay,
// on different streams and with no wait in between.
bool fills_graph_generator(const Party& party) {
  const python::Stack* stack = party.caller.site->python_stack();
  if (stack == nullptr || party.caller.is_replayed) return false;
  const python::Frame& frame = *stack->frames.front();
  return python::is_in_npu_graphs(frame) &&
         (frame.function == "capture_begin" || frame.function == "replay");
}

// The wheel runs on NPUs as it is, and a user can change neither what it caches nor its threads.
bool is_torch_npus_own_affair(const Finding& finding) {
  if (finding.id == Id::kStreamRace)
    return std::ranges::all_of(finding.parties, fills_graph_generator);
  const bool is_housekeeping =
      finding.id == Id::kLeak || (finding.id == Id::kContext && finding.level == Level::kWarning);
  return is_housekeeping && finding.parties.front().caller.site->is_torch_npu();
}

std::string counted(int64_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

Reporter::Reporter(const CheckSettings& settings)
    : strict_(settings.strict),
      all_frames_(settings.all_frames),
      suppressions_(settings.suppressions.empty() ? std::vector<Suppression>()
                                                  : read_suppressions(settings.suppressions)),
      json_path_(output_path("FOOTHILL_CHECK_JSON", settings.json)),
      ledger_path_(output_path("FOOTHILL_CHECK_LEDGER", settings.ledger)) {}

bool Reporter::needs_all_frames() const {
  // PyTorch's libraries have no debug information, so a file's name cannot match their frames.
  const auto may_match = [](const Suppression::Condition& condition) {
    return condition.key == Suppression::Key::kModule ||
           condition.key == Suppression::Key::kFunction;
  };
  return all_frames_ || std::ranges::any_of(suppressions_, [&](const Suppression& each) {
           return std::ranges::any_of(each.conditions, may_match);
         });
}

void Reporter::report(const Finding& finding) {
  if (is_muted_ || is_torch_npus_own_affair(finding)) return;
  const auto [entry, is_new] = positions_.try_emplace(identity_of(finding), kSuppressed);
  if (!is_new) {
    if (entry->second != kSuppressed) ++tallies_[entry->second].count;
    return;
  }
  if (std::any_of(suppressions_.begin(), suppressions_.end(),
                  [&](const Suppression& suppression) { return suppression.matches(finding); })) {
    return;
  }
  tallies_.push_back({finding, 1});
  entry->second = static_cast<int>(tallies_.size()) - 1;
  const int number = handed_over_ + static_cast<int>(tallies_.size());
  if (strict_ || finding.level == Level::kError) fails_ = true;
  // The files first: standard error may be a pipe that blocks, or that ends the process.
  const std::string json = as_json(finding, number, all_frames_);
  if (!append(ledger_path_, fmt::format("{} {}\n{}{}", name(finding.level), name(finding.id),
                                        kLedgerFinding, json))) {
    mark_uncounted(ledger_path_, finding.level == Level::kError);
  }
  append(json_path_, json);
  write_all(STDERR_FILENO, as_text(finding, number, all_frames_));
}

void Reporter::note(std::string_view line) {
  // One message is enough when the disk is full.
  if (takes_notes_) takes_notes_ = append(ledger_path_, fmt::format("{}{}\n", kLedgerNote, line));
}

void Reporter::note_unchecked(size_t launches) {
  if (launches == 0) return;
  write_all(STDERR_FILENO, fmt::format("foothill check: process {} ended with {} {} still queued "
                                       "and not fully checked; synchronise before exit\n",
                                       getpid(), launches, launches == 1 ? "launch" : "launches"));
}

std::string Reporter::write_repeats() const {
  int number = handed_over_;
  std::string lines;
  for (const auto& [finding, count] : tallies_) {
    ++number;
    if (count == 1) continue;
    lines += fmt::format("  finding {} ({}) happened {} times\n", number, name(finding.id), count);
    append(json_path_, repeats_as_json(finding, number, count));
  }
  return lines;
}

void Reporter::write_summary() const {
  if (tallies_.empty()) return;
  const int64_t errors = std::ranges::count_if(
      tallies_, [](const Tally& tally) { return tally.finding.level == Level::kError; });
  const size_t suppressed = positions_.size() - tallies_.size();
  write_all(STDERR_FILENO,
            fmt::format("foothill check: process {} had {} and {}{}\n{}", getpid(),
                        counted(errors, "error"), counted(std::ssize(tallies_) - errors, "warning"),
                        suppressed > 0 ? fmt::format(", with {} more suppressed", suppressed) : "",
                        write_repeats()));
}

int Reporter::exit_status(int status) const {
  // The parent sees only the low byte.
  return fails_ && static_cast<uint8_t>(status) == 0 ? kStatusWithFindings : status;
}

void Reporter::hand_over() {
  write_repeats();
  handed_over_ += static_cast<int>(tallies_.size());
  forget_findings();
}

void Reporter::restart_in_child() {
  handed_over_ = 0;
  forget_findings();
}

void Reporter::forget_findings() {
  fails_ = false;
  tallies_.clear();
  positions_.clear();
}

}  // namespace foothill::check
