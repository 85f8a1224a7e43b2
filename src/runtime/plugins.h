#pragma once

#include <filesystem>

#include "base/shared.h"

namespace foothill {

const std::filesystem::path& library_folder();

// Loads a library that lies beside this one, for good. Null on failure, which dlerror explains.
FOOTHILL_SHARED void* find_in_plugin(const char* file, const char* symbol, int dlopen_flags = 0);

}  // namespace foothill
