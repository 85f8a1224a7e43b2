#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "plan/primitives.h"
#include "plan/view.h"

namespace foothill {

// How a step reads an input.
enum class Access : uint8_t {
  kAligned,  // Every element, each before the output's element at the same coordinates is written.
  kWhole,    // Every element, at any time.
  kIndexed,  // Those that indices name: it may touch any element, or none.
};

struct Step {
  Primitive primitive;
  View output;
  std::vector<View> inputs;

  Access access(size_t input) const;
};

// An operator's work, as a value that holds no address. It reads arguments as they were before its
// first step; what it reads back must go through a temporary.
struct Plan {
  const char* name = "";  // Of the operator; a literal.
  std::vector<Step> steps;
  std::vector<int64_t> temporary_bytes;

  template <class... Views>
  void add(const Primitive& primitive, const View& output, const Views&... inputs) {
    Step& step = steps.emplace_back(Step{primitive, output, {}});
    step.inputs.reserve(sizeof...(inputs));
    (step.inputs.push_back(inputs), ...);
  }

  // A new row-major temporary.
  View temporary(DType dtype, const Dims& shape);

  // A rough measure of the work, in elements.
  int64_t cost() const;
};

}  // namespace foothill
