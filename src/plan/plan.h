#pragma once

#include <cstdint>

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
  Step(const Primitive& work, const View& target) : primitive(work), output(target) {}

  Primitive primitive;
  View output;
  SmallVector<View, 3> inputs;

  Access access(size_t input) const {
    if (std::holds_alternative<Random>(primitive)) return Access::kWhole;
    if (std::holds_alternative<Gather>(primitive)) {
      // The index is read a second time to report a fault, so the output must not replace it.
      return input == 0 ? Access::kIndexed : Access::kWhole;
    }
    return scatters() && input > 0 ? Access::kWhole : Access::kAligned;
  }

  // Whether the output is the first input, changed by the last one where indices point.
  bool scatters() const {
    return std::holds_alternative<Scatter>(primitive) ||
           std::holds_alternative<ScatterSlices>(primitive);
  }
  bool replaces_by_index() const {
    const auto* scatter = std::get_if<Scatter>(&primitive);
    return scatter != nullptr ? scatter->combine == math::Combine::kReplace : scatters();
  }
  bool has_indices() const { return scatters() || std::holds_alternative<Gather>(primitive); }
};

// An operator's work, as a value that holds no address. It reads arguments as they were before its
// first step; what it reads back must go through a temporary.
struct Plan {
  const char* name = "";  // Of the operator; a literal.
  SmallVector<Step, 1> steps;
  SmallVector<int64_t, 2> temporary_bytes;

  template <class... Views>
  Step& add(const Primitive& primitive, const View& output, const Views&... inputs) {
    Step& step = steps.emplace_back(primitive, output);
    (step.inputs.push_back(inputs), ...);
    return step;
  }

  // A new row-major temporary.
  View temporary(DType dtype, const Dims& shape);

  // A rough measure of the work, in elements.
  int64_t cost() const;
};

}  // namespace foothill
