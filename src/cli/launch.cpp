// foothill run, check, trace and env. They only set variables; the libraries do the rest.
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/text.h"
#include "cli/chip_summary.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/ledger.h"
#include "cli/sarif.h"
#include "cli/trial.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

// Sets the variables, and throws what aclInit would say of them.
void enter_environment(const Variables& settings) {
  set_variables(tree_variables());
  set_variables(settings);
  // Starting a GPU takes too long to do it twice.
  const bool uses_gpu = trim(variable("FOOTHILL_DEVICE")) == "cuda" && has_cuda_plugin();
  const Trial trial = try_runtime(uses_gpu ? Variables{{"FOOTHILL_DEVICE", "cpu"}} : Variables{});
  if (!trial.error.empty()) throw Failure(kOwnFailure, "{}", trial.error);
}

// A slip on the command line must not cost the user one of the `inputs`.
void start_afresh(const std::string& file, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  // Opening a pipe would give its reader an end of file.
  if (fs::is_other(file, ignored)) return;
  for (const std::string& input : inputs) {
    if (!fs::equivalent(file, input, ignored)) continue;
    throw Failure(kOwnFailure, "{} is needed for this run, and would be emptied; name another file",
                  foothill::quoted(file));
  }
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    const char* cause = std::strerror(errno);
    throw Failure(kOwnFailure, "{} cannot be written: {}", foothill::quoted(file), cause);
  }
  close(descriptor);
}

void tell_that_the_runtime_was_unused(Program program, const char* consequence) {
  tell(fmt::format(
      "no process of {} used Foothill, so {}. If one should have, it may have found other "
      "libraries through its RPATH, have been started without this environment, or have ended "
      "too early",
      foothill::quoted(program[0]), consequence));
}

// "3 errors (2 stream-race, 1 missing-sync)"
std::string summary(const Ledger::Counts& counts, const char* level) {
  int total = 0;
  std::vector<std::string> parts;
  for (const auto& [id, count] : counts.by_id) {
    total += count;
    parts.push_back(fmt::format("{} {}", count, id));
  }
  const std::string uncounted =
      fmt::format("{}s that the temporary folder had no room to count", level);
  if (total == 0) return counts.has_uncounted ? uncounted : fmt::format("no {}s", level);
  return fmt::format("{} {}{} ({}){}", total, level, total == 1 ? "" : "s", fmt::join(parts, ", "),
                     counts.has_uncounted ? ", further " + uncounted : "");
}

void append_line(const std::string& file, const std::string& line) {
  // Without O_NONBLOCK, a pipe whose reader has gone would hang the command.
  const int descriptor =
      open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  const bool is_written = descriptor >= 0 && fcntl(descriptor, F_SETFL, O_APPEND) == 0 &&
                          dprintf(descriptor, "%s\n", line.c_str()) >= 0;
  const char* cause = std::strerror(errno);
  if (descriptor >= 0) close(descriptor);
  if (!is_written) tell(fmt::format("{} lacks the summary ({})", foothill::quoted(file), cause));
}

void write_file(const std::string& file, const std::string& text) {
  std::ofstream out(file);
  if (out << text << std::flush) return;
  const char* cause = std::strerror(errno);
  throw Failure(kOwnFailure, "{} cannot be written: {}", foothill::quoted(file), cause);
}

}  // namespace

void run(const Variables& settings, Program program) {
  enter_environment(settings);
  become(program);
}

Ending check(Variables settings, const CheckFiles& files, Program program) {
  settings["FOOTHILL_CHECK"] = "1";
  if (!files.suppressions.empty()) {
    settings["FOOTHILL_CHECK_SUPPRESSIONS"] = fs::absolute(files.suppressions);
  }
  if (!files.json.empty()) settings["FOOTHILL_CHECK_JSON"] = fs::absolute(files.json);
  enter_environment(settings);
  const Ledger ledger;
  set_variables({{"FOOTHILL_CHECK_LEDGER", ledger.path()}});
  std::vector<std::string> needed{program[0], variable("FOOTHILL_CHECK_SUPPRESSIONS")};
  if (!files.json.empty()) start_afresh(files.json, needed);
  needed.push_back(variable("FOOTHILL_CHECK_JSON"));
  if (!files.sarif.empty()) start_afresh(files.sarif, needed);

  const Ending ending = supervise(program);
  const Ledger::Contents found = ledger.read();
  if (!files.sarif.empty()) {
    write_file(files.sarif, sarif_log(found.findings, program[0], !found.nobody_came));
  }
  if (found.nobody_came) {
    tell_that_the_runtime_was_unused(program, "nothing was checked");
    return ending;
  }
  const bool strict = trim(variable("FOOTHILL_CHECK_STRICT")) == "1";
  const bool fails = found.errors.any() || (strict && found.warnings.any());
  // A process with findings turns its own status of 0 into that.
  const bool is_complete = ending.succeeded() || (fails && ending.status == kFindings);
  const std::string json = variable("FOOTHILL_CHECK_JSON");
  for (const ChipSummary& chip : summarize_chips(found.notes, is_complete)) {
    if (!trim(json).empty()) append_line(json, chip.json);
    tell(chip.text);
  }
  tell(fmt::format("the check found {} and {}", summary(found.errors, "error"),
                   summary(found.warnings, "warning")));
  return fails && ending.succeeded() ? Ending{kFindings} : ending;
}

Ending trace(Variables settings, const std::string& file, Program program) {
  const std::string path = settings["FOOTHILL_TRACE"] = fs::absolute(file);
  enter_environment(settings);
  std::error_code ignored;
  if (fs::is_other(path, ignored)) {
    throw Failure(kOwnFailure, "{} is no plain file, which a trace needs", foothill::quoted(file));
  }
  start_afresh(file, {program[0]});
  const Ending ending = supervise(program);
  // The first process to use the runtime takes the file by writing to it.
  if (fs::file_size(path, ignored) == 0) {
    std::ofstream(path) << R"({"traceEvents":[]})" << '\n';
    tell_that_the_runtime_was_unused(program, "the trace is empty");
  }
  return ending;
}

void print_environment(const Variables& settings) {
  const Variables tree = tree_variables();
  // A bad setting that is merely inherited should not keep a shell from finding the tree.
  if (!settings.empty()) enter_environment(settings);
  for (const Variables& variables : {tree, settings}) {
    for (const auto& [name, value] : variables)
      fmt::print("export {}={}\n", name, shell_word(value));
  }
}

}  // namespace foothill::cli
