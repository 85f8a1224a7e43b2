// foothill info
#include <fmt/core.h>

#include <cstdlib>

#include "base/byte_size.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/problems.h"
#include "cli/python_environment.h"
#include "cli/trial.h"

namespace foothill::cli {
namespace {

void print_fact(const std::string& label, const std::string& text) {
  fmt::print("{:<11}{}\n", label, text);
}

// What `--device cuda` would find.
std::string cuda_prospects() {
  if (!has_cuda_plugin()) return "not available: this Foothill was built without its CUDA plug-in";
  const Trial trial = try_runtime({{"FOOTHILL_DEVICE", "cuda"},
                                   {"FOOTHILL_DEVICE_COUNT", ""},
                                   {"ASCEND_RT_VISIBLE_DEVICES", ""}});
  if (trial.devices.empty()) return "not available: " + trial.error;
  return "available with --device cuda: " + trial.devices.front();
}

void print_machine(const Trial& trial) {
  for (size_t device = 0; device < trial.devices.size(); ++device) {
    print_fact(fmt::format("Device {}", device), trial.devices[device]);
  }
  // Not settings(), which the children of later trials would inherit.
  const Settings in_effect = parse_settings([](const char* name) { return std::getenv(name); });
  print_fact("Threads", std::to_string(in_effect.threads));
  const std::optional<Chip>& chip = in_effect.chip;
  print_fact("Chip", chip ? chip->soc_name + ", refusing what that chip is known to refuse"
                          : kDefaultSocName + std::string(", accepting what any chip accepts"));
  if (trial.memory > 0) print_fact("Memory", format_byte_size(trial.memory) + " for each device");
  if (in_effect.device_kind != DeviceKind::kCuda) print_fact("CUDA", cuda_prospects());
}

}  // namespace

bool print_info(const Variables& settings, const std::string& python) {
  set_variables(settings);
  print_fact("Foothill", FOOTHILL_VERSION);
  print_fact("Tree", foothill::quoted(installed_tree().string()));
  for (const auto& [name, value] : settings_in_effect()) {
    // The name is the user's text as much as the value is.
    print_fact("Setting", foothill::quoted(fmt::format("{}={}", name, value)));
  }

  std::vector<std::string> errors = refused_settings();
  if (errors.empty()) {
    const Trial trial = try_runtime();
    if (trial.error.empty()) print_machine(trial);
    if (trial.devices.empty()) {
      errors.push_back(!trial.error.empty() ? trial.error
                                            : "ASCEND_RT_VISIBLE_DEVICES leaves no device visible; "
                                              "start it with the number of one, or unset it");
    }
  }
  if (!shell_is_set_up()) {
    print_fact("Shell", "not set up, so start programs with `foothill run`, or `pytest --npu`");
  }
  std::vector<std::string> warnings = setup_warnings();

  // With a bad setting, torch-npu would only fail for the same cause.
  const PythonReport report = examine_python(python, errors.empty());
  for (const auto& [label, text] : report.facts) print_fact(label, text);
  errors.insert(errors.end(), report.errors.begin(), report.errors.end());
  warnings.insert(warnings.end(), report.warnings.begin(), report.warnings.end());

  fmt::print("\n");
  for (const std::string& error : errors) fmt::print("error: {}\n", error);
  for (const std::string& warning : warnings) fmt::print("warning: {}\n", warning);
  if (errors.empty() && warnings.empty()) fmt::print("Nothing is wrong with the set-up.\n");
  return errors.empty();
}

}  // namespace foothill::cli
