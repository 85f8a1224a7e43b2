#pragma once

#include <cstdint>
#include <vector>

#include "plan/primitives.h"
#include "plan/view.h"

namespace foothill {

struct Step {
  Step(const Primitive& work, const View& target) : primitive(work), output(target) {}

  Primitive primitive;
  View output;
  SmallVector<View, 3> inputs;
  std::vector<View> side_outputs;

  // The output, and then the side outputs.
  size_t output_count() const { return 1 + side_outputs.size(); }
  View& output_at(size_t i) { return i == 0 ? output : side_outputs[i - 1]; }
  const View& output_at(size_t i) const { return i == 0 ? output : side_outputs[i - 1]; }

  Access access(size_t input) const;

  // Whether some of the output may stay as it was. Such a primitive has kKeepsPartOfOutput.
  bool keeps_part_of_output() const;

  // Whether the output is the first input, changed by the last one where indices point.
  bool scatters() const {
    return std::holds_alternative<Scatter>(primitive) ||
           std::holds_alternative<ScatterSlices>(primitive);
  }
  bool replaces_by_index() const {
    const auto* scatter = std::get_if<Scatter>(&primitive);
    return scatter != nullptr ? scatter->combine == math::Combine::kReplace : scatters();
  }
  bool has_indices() const { return scatters() || access(0) == Access::kIndexed; }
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
