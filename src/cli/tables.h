// What the listings share.
#pragma once

#include <string>
#include <vector>

#include "base/chip.h"
#include "base/dtype.h"

namespace foothill::cli {

using Row = std::vector<std::string>;

// Aligns the columns. No row may have more cells than the first.
void print_table(const std::vector<Row>& rows);

// "f32 bf16", as the docs write them.
std::string short_names(DTypeSet dtypes);

// Throws if there is none.
Chip chip_named(const std::string& name);

}  // namespace foothill::cli
