// Repetition as one step, so that no plan grows with its tensors.
#pragma once

#include <memory>

#include "plan/primitives/facts.h"

namespace foothill {

// Runs a plan on one range of items after another. plan/loop_body.h says what each is given.
struct Loop {
  static constexpr const char* kName = "Loop";
  struct Body;
  std::shared_ptr<const Body> body;

  Access access(size_t input) const;
  double cost(const Step& step) const;
};

}  // namespace foothill
