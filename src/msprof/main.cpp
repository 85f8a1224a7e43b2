// Foothill's msprof. It turns the profiler's recordings into a timeline and tables.
#include <cstdio>
#include <string_view>
#include <thread>

#include "base/error.h"
#include "exports.h"

namespace fs = std::filesystem;
using namespace foothill::msprof;

namespace {

// torch-npu searches this text for the options that it may use.
constexpr const char* kUsage =
    "usage: msprof --export=on --output=FOLDER\n"
    "\n"
    "This is Foothill's msprof. FOLDER is a recording, PROF_*, or holds some. Each gets a "
    "timeline\n"
    "and tables in mindstudio_profiler_output. To record a whole program, use `foothill trace`.\n";

void export_folder(const fs::path& folder) {
  std::vector<fs::path> recordings;
  if (fs::exists(folder / "host")) {
    recordings.push_back(folder);
  } else {
    for (const fs::path& path : fs::directory_iterator(folder)) {
      if (path.filename().native().starts_with("PROF_")) recordings.push_back(path);
    }
  }
  if (recordings.empty()) {
    throw std::runtime_error(foothill::quoted(folder.native()) + " holds no recording");
  }
  for (const fs::path& recording : recordings) {
    write_exports(read_recording(recording), recording / "mindstudio_profiler_output");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr std::string_view kOutput = "--output=";
  std::string_view action;
  std::string_view folder;
  for (const std::string_view word : std::vector<std::string_view>(argv + 1, argv + argc)) {
    if (word.starts_with(kOutput)) {
      folder = word.substr(kOutput.size());
    } else {
      action = action.empty() ? word : "several";
    }
  }
  if (action == "--export=on" && !folder.empty()) {
    export_folder(folder);
    // torch-npu looks for the files every tenth of a second, and drops its tables if this program
    // has ended before it has seen them.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return 0;
  }
  // torch-npu asks for an analysis of the links between chips, of which there are none.
  if (action == "--analyze=on") return 0;
  std::fputs(kUsage, action == "--help" ? stdout : stderr);
  return action == "--help" ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "msprof (Foothill): %s\n", error.what());
  return 1;
}
