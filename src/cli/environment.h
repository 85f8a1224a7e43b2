// The installed tree, and the variables that lead a program to it.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace foothill::cli {

using Variables = std::map<std::string, std::string>;

// The folder above the one that holds this command.
const std::filesystem::path& installed_tree();

// Empty if it is unset.
std::string variable(const char* name);
void set_variables(const Variables& variables);

// What set_env.sh would set.
Variables tree_variables();

// The variables that are set and are meant for the runtime.
Variables settings_in_effect();

// One word for a POSIX shell, whatever the text holds.
std::string shell_word(const std::string& text);

}  // namespace foothill::cli
