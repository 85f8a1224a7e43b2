#include "cli/problems.h"

#include <sys/prctl.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "base/byte_size.h"
#include "base/host.h"
#include "base/settings.h"
#include "base/text.h"
#include "cli/environment.h"
#include "cli/failure.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRemedy = "start programs with `foothill run`, or source set_env.sh";

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

// The first file of that name in the folders of LD_LIBRARY_PATH.
std::optional<fs::path> first_on_library_path(const char* library) {
  std::string folders = variable("LD_LIBRARY_PATH");
  if (folders.empty()) return std::nullopt;
  std::replace(folders.begin(), folders.end(), ';', ':');
  for (const std::string_view folder : split(folders, ':')) {
    std::error_code ignored;
    fs::path file = fs::path(folder.empty() ? "." : folder) / library;
    if (fs::exists(file, ignored)) return file;
  }
  return std::nullopt;
}

void check_libraries(std::vector<std::string>& warnings) {
  const fs::path own_folder = installed_tree() / "lib64";
  const size_t earlier_warnings = warnings.size();
  bool all_found = true;
  for (const char* library : {"libascendcl.so", "libnnopbase.so", "libopapi.so", "libhccl.so"}) {
    const std::optional<fs::path> found = first_on_library_path(library);
    all_found &= found.has_value();
    if (!found || same_file(*found, own_folder / library)) continue;
    warnings.push_back(fmt::format("LD_LIBRARY_PATH leads first to another library, {}; {}",
                                   foothill::quoted(found->string()), kRemedy));
  }
  if (!all_found && warnings.size() == earlier_warnings) {
    warnings.push_back(fmt::format("LD_LIBRARY_PATH lacks {}; {}",
                                   foothill::quoted(own_folder.string()), kRemedy));
  }
}

void check_homes(std::vector<std::string>& warnings) {
  if (variable("ASCEND_HOME_PATH").empty()) {
    warnings.push_back(
        fmt::format("ASCEND_HOME_PATH is not set, so builds will not find Foothill; {}", kRemedy));
  }
  for (const char* name : {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"}) {
    const std::string home = variable(name);
    if (home.empty() || same_file(home, installed_tree())) continue;
    warnings.push_back(fmt::format("{} is {}, which is not this Foothill; {}", name,
                                   foothill::quoted(home), kRemedy));
  }
}

void check_huge_pages(std::vector<std::string>& warnings) {
  const std::string control = "/sys/kernel/mm/transparent_hugepage/enabled";
  std::string modes;
  std::getline(std::ifstream(control), modes);
  std::string cause;
  if (modes.empty()) {
    cause = "this kernel does not offer them";
  } else if (modes.find("[never]") != std::string::npos) {
    cause = "write madvise to " + control;
  } else if (prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1) {
    cause = "a parent process has set PR_SET_THP_DISABLE";
  }
  if (!cause.empty()) warnings.push_back("huge pages are off, which slows large tensors; " + cause);
}

void check_threads(std::vector<std::string>& warnings) {
  const std::optional<int64_t> threads = parse_integer(variable("FOOTHILL_THREADS"));
  if (threads <= usable_cpus() || threads > kMaxThreads) return;
  warnings.push_back(fmt::format(
      "FOOTHILL_THREADS is {}, but this process may use only {} CPUs; lower it, or unset it",
      *threads, usable_cpus()));
}

void check_memory(std::vector<std::string>& warnings) {
  const std::optional<int64_t> bytes = parse_byte_size(trim(variable("FOOTHILL_MEMORY")));
  if (bytes <= usable_memory() || trim(variable("FOOTHILL_DEVICE")) == "cuda") return;
  warnings.push_back(
      fmt::format("FOOTHILL_MEMORY is {}, but this machine has {}, beyond which allocations fail",
                  format_byte_size(*bytes), format_byte_size(usable_memory())));
}

void check_spelling(std::vector<std::string>& warnings) {
  Variables unread = settings_in_effect();
  parse_settings([&](const char* name) -> const char* {
    unread.erase(name);
    return nullptr;
  });
  for (const auto& [name, value] : unread) {
    if (!name.starts_with("FOOTHILL_")) continue;
    warnings.push_back(foothill::quoted(name) + " is no setting of Foothill; check its spelling");
  }
}

}  // namespace

std::vector<std::string> refused_settings() {
  std::vector<std::string> messages;
  for (const auto& setting : settings_in_effect()) {
    try {
      parse_settings([&](const char* name) {
        return name == setting.first ? setting.second.c_str() : nullptr;
      });
    } catch (const Error& error) {
      messages.emplace_back(error.what());
    }
  }
  return messages;
}

bool shell_is_set_up() {
  return !variable("ASCEND_HOME_PATH").empty() || !variable("ASCEND_TOOLKIT_HOME").empty() ||
         first_on_library_path("libascendcl.so");
}

std::vector<std::string> setup_warnings() {
  std::vector<std::string> warnings;
  if (shell_is_set_up()) {
    check_libraries(warnings);
    check_homes(warnings);
  }
  for (const auto check : {check_huge_pages, check_threads, check_memory, check_spelling}) {
    check(warnings);
  }
  return warnings;
}

}  // namespace foothill::cli
