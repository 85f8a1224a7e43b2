#pragma once

#include <optional>

#include "plan/operand.h"

namespace foothill::check {

// The coordinates of two updates that differ and have the same target.
struct Clash {
  Dims earlier;
  Dims later;
};

// For a step that replaces by index. It compares at the first 65,536 targets that may be shared.
std::optional<Clash> find_clash(const Step& step, const Operand& index, const Operand& updates);

}  // namespace foothill::check
