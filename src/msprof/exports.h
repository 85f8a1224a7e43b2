// The timeline and the tables, under the names and headings that torch-npu reads.
#pragma once

#include "recording.h"

namespace foothill::msprof {

// Throws if a file cannot be written.
void write_exports(const Recording& recording, const std::filesystem::path& folder);

}  // namespace foothill::msprof
