// The command line.
#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstring>

#include "cli/commands.h"
#include "cli/failure.h"

namespace foothill::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "foothill " FOOTHILL_VERSION);
    app_.option_defaults()->take_last();
    app_.require_subcommand(1);
    app_.footer(
        "`foothill SUBCOMMAND --help` lists its options.\n\n"
        "Exit status: the program's own; 66 if it succeeded but check has findings; 125 if\n"
        "foothill itself failed; 126 if the program cannot be run; 127 if it was not found.");

    run_ = add_launcher("run", "Run a program with Foothill's libraries");

    check_ = add_launcher("check", "Run a program, and report its races and other misuse");
    add_switch(check_, "--strict", "FOOTHILL_CHECK_STRICT", "Fail on warnings too");
    add_switch(check_, "--workspace", "FOOTHILL_CHECK_WORKSPACE",
               "Demand real workspaces, and check their use");
    add_switch(check_, "--nan", "FOOTHILL_CHECK_NAN",
               "Report operators that make a NaN or an infinity from finite inputs");
    add_switch(check_, "--all-frames", "FOOTHILL_CHECK_ALL_FRAMES",
               "Show the frames of PyTorch, torch-npu and the interpreter too");
    add_file(check_, "--suppressions", check_files_.suppressions,
             "Ignore the findings listed here");
    add_file(check_, "--json", check_files_.json, "Also write the findings here, as JSON Lines");
    add_file(check_, "--sarif", check_files_.sarif,
             "Also write them here as SARIF, for annotations on a pull request");

    trace_ = add_launcher("trace", "Run a program, and record a timeline for Perfetto");
    add_file(trace_, "-o,--output", trace_file_, "Write the trace here")->required();

    setup_ = add("setup", "Install PyTorch and a matching torch-npu into a Python environment");
    add_file(setup_, "--python", python_, "The environment's interpreter");
    setup_->add_option("--torch", torch_, "Install this PyTorch, such as 2.13, in place of another")
        ->type_name("VERSION");

    info_ = add_with_settings("info", "Show the devices, and what is wrong with the set-up");
    add_file(info_, "--python", python_, "Examine this interpreter's PyTorch and torch-npu");
    env_ = add_with_settings("env", "Print the variables, for eval \"$(foothill env)\"");

    CLI::App* ops = add("ops", "List the operators, with their dtypes, chips and back ends");
    ops->add_flag("--json", json_, "Print JSON");
    ops->add_option("NAME", operator_names_,
                    "Show each argument of operators with this in their name")
        ->take_all();
    add_chip(ops, "List this chip's rules, with their sources");

    compare_ = add("compare", "Compare a report of chip_probe with the rules for its chip");
    add_file(compare_, "REPORT", report_, "What chip_probe wrote")->required();
    add_chip(compare_, "Use this chip's rules instead");
  }

  int execute(int argc, char** argv) {
    const int own_words = count_own_words(argc, argv);
    try {
      app_.parse(own_words, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      refuse(error, argc > 1 ? argv[1] : "");
    }
    if (setup_->parsed()) set_up_torch_npu(python_, torch_);
    if (info_->parsed()) return print_info(settings_, python_) ? 0 : kNegativeAnswer;
    if (compare_->parsed()) return compare_with_rules(report_, soc_) ? 0 : kNegativeAnswer;
    if (!is_launcher(app_.get_subcommands().front())) {
      env_->parsed() ? print_environment(settings_) : list_operators(operator_names_, soc_, json_);
      return 0;
    }
    Program program = argv + own_words;
    if (*program != nullptr && std::strcmp(*program, "--") == 0) ++program;
    if (*program == nullptr) {
      throw Failure(kOwnFailure, "no program is named; write `foothill {} [OPTIONS] -- PROGRAM`",
                    argv[1]);
    }
    if (run_->parsed()) run(settings_, program);
    return imitate(check_->parsed() ? check(settings_, check_files_, program)
                                    : trace(settings_, trace_file_, program));
  }

 private:
  CLI::App* add(const char* name, const char* description) {
    return app_.add_subcommand(name, description)->footer("");
  }

  CLI::App* add_with_settings(const char* name, const char* description) {
    CLI::App* command = add(name, description);
    const auto option = [&](const char* flag, const char* value, const char* setting,
                            const char* help) {
      const auto set = [this, setting](const std::string& text) { settings_[setting] = text; };
      command->add_option_function<std::string>(flag, set, fmt::format("{} ({})", help, setting))
          ->type_name(value);
    };
    option("--soc", "NAME", "FOOTHILL_SOC", "Be this chip, such as Ascend310P");
    option("--memory", "SIZE", "FOOTHILL_MEMORY", "A device's memory, such as 32G");
    option("--device", "cpu|cuda", "FOOTHILL_DEVICE", "What stands in for the NPU");
    option("--devices", "N", "FOOTHILL_DEVICE_COUNT", "How many devices there are");
    option("--threads", "N", "FOOTHILL_THREADS", "Threads for one operator");
    return command;
  }

  CLI::App* add_launcher(const char* name, const char* description) {
    return add_with_settings(name, description)
        ->footer(fmt::format(
            "The program comes last: foothill {} [OPTIONS] [--] PROGRAM [ARGUMENT...]", name));
  }

  void add_switch(CLI::App* command, const char* flag, const char* setting, const char* help) {
    command->add_flag_callback(
        flag, [this, setting] { settings_[setting] = "1"; }, help);
  }

  void add_chip(CLI::App* command, const char* help) {
    const auto set = [this](const std::string& name) { soc_ = name; };
    command->add_option_function<std::string>("--soc", set, help)->type_name("NAME");
  }

  static CLI::Option* add_file(CLI::App* command, const char* flag, std::string& file,
                               const char* help) {
    const auto is_named = [](const std::string& text) {
      return text.empty() || text == "--" ? "a file name is needed" : "";
    };
    return command->add_option(flag, file, help)->type_name("FILE")->check(is_named);
  }

  bool is_launcher(const CLI::App* command) const {
    return command == run_ || command == check_ || command == trace_;
  }

  // Null if there is none.
  CLI::App* find_command(const std::string& name) {
    const auto found = app_.get_subcommands([&](CLI::App* each) { return each->check_name(name); });
    return found.empty() ? nullptr : found.front();
  }

  // The parser never sees the program's words, so that it cannot act on any of them.
  int count_own_words(int argc, char** argv) {
    const CLI::App* command = argc > 1 ? find_command(argv[1]) : nullptr;
    if (!is_launcher(command)) return argc;
    int count = 2;
    while (count < argc && argv[count][0] == '-' && std::strcmp(argv[count], "--") != 0) {
      const CLI::Option* option = command->get_option_no_throw(argv[count]);
      count += option != nullptr && option->get_items_expected_max() > 0 ? 2 : 1;
    }
    return std::min(count, argc);
  }

  [[noreturn]] void refuse(const CLI::ParseError& error, const std::string& first_word) {
    if (find_command(first_word) != nullptr) {
      throw Failure(kOwnFailure, "{}; see `foothill {} --help`", printable(error.what()),
                    first_word);
    }
    std::vector<std::string> names;
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    throw Failure(kOwnFailure, "{}; write {}, or see `foothill --help`",
                  first_word.empty() ? "a subcommand is needed"
                                     : foothill::quoted(first_word) + " is no subcommand",
                  alternatives(names));
  }

  // The parser's messages repeat the user's words as they are.
  static std::string printable(const std::string& message) {
    const std::string escaped = foothill::quoted(message);
    return escaped.substr(1, escaped.rfind('"') - 1);
  }

  CLI::App app_{"Foothill runs programs written for Ascend NPUs on ordinary hardware.", "foothill"};
  CLI::App* run_;
  CLI::App* check_;
  CLI::App* trace_;
  CLI::App* setup_;
  CLI::App* info_;
  CLI::App* env_;
  CLI::App* compare_;

  Variables settings_;
  CheckFiles check_files_;
  std::string trace_file_;
  std::vector<std::string> operator_names_;
  std::optional<std::string> soc_;
  std::string python_;
  std::string torch_;
  std::string report_;
  bool json_ = false;
};

}  // namespace
}  // namespace foothill::cli

int main(int argc, char** argv) {
  using namespace foothill::cli;
  try {
    const int status = CommandLine().execute(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw Failure(kOwnFailure, "the output cannot be written: {}", std::strerror(errno));
    }
    return status;
  } catch (const Failure& failure) {
    tell(failure.what());
    return failure.status;
  } catch (const std::exception& error) {
    tell(error.what());
    return kOwnFailure;
  }
}
