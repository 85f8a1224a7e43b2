#include "cli/environment.h"

#include <unistd.h>

#include <cstdlib>
#include <set>

#include "base/text.h"
#include "cli/failure.h"

namespace foothill::cli {
namespace {

// Leaves no empty entry, which would stand for the working directory.
std::string with_first(const std::string& folder, const std::string& search_path) {
  if (search_path.empty()) return folder;
  return (search_path + ':').starts_with(folder + ':') ? search_path : folder + ':' + search_path;
}

}  // namespace

const std::filesystem::path& installed_tree() {
  static const auto tree = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  return tree;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

Variables tree_variables() {
  const std::string tree = installed_tree();
  if (tree.find_first_of(":;") != std::string::npos) {
    throw Failure(
        kOwnFailure,
        "Foothill is in {}, but a search path cannot hold a colon or a semicolon; move it",
        foothill::quoted(tree));
  }
  Variables variables{{"ASCEND_HOME_PATH", tree},
                      {"ASCEND_TOOLKIT_HOME", tree},
                      {"ASCEND_OPP_PATH", tree + "/opp"}};
  for (const auto& [name, folder] : Variables{{"PATH", "/bin:" + tree + "/tools/profiler/bin"},
                                              {"LD_LIBRARY_PATH", "/lib64"},
                                              {"PKG_CONFIG_PATH", "/lib64/pkgconfig"},
                                              {"PYTHONPATH", "/python/site-packages"},
                                              {"CMAKE_PREFIX_PATH", ""}}) {
    variables[name] = with_first(tree + folder, variable(name.c_str()));
  }
  // Without a PATH, programs are looked for in the system's folders, and should still be.
  if (std::getenv("PATH") == nullptr) variables["PATH"] += ":/bin:/usr/bin";
  // After one error, torch-npu's task queue drops all later work.
  if (variable("TASK_QUEUE_ENABLE").empty()) variables["TASK_QUEUE_ENABLE"] = "0";
  // If this is set, vLLM loads only the plug-ins that it lists.
  const std::string plugins = variable("VLLM_PLUGINS");
  if (!plugins.empty() && ("," + plugins + ",").find(",foothill,") == std::string::npos) {
    variables["VLLM_PLUGINS"] = plugins + ",foothill";
  }
  return variables;
}

Variables settings_in_effect() {
  static const std::set<std::string> kVendorsSettings{
      "ASCEND_RT_VISIBLE_DEVICES", "ASCEND_GLOBAL_LOG_LEVEL", "HCCL_IF_IP",
      "HCCL_SOCKET_IFNAME",        "HCCL_CONNECT_TIMEOUT",    "HCCL_EXEC_TIMEOUT"};
  Variables found;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(split(*entry, '=').front());
    const std::string value = variable(name.c_str());
    const bool is_setting = name.starts_with("FOOTHILL_") || kVendorsSettings.contains(name);
    if (is_setting && !value.empty()) found[name] = value;
  }
  return found;
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace foothill::cli
