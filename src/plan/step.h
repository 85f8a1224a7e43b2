#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/primitives.h"
#include "plan/view.h"

namespace foothill {

// A primitive with its operands. Those that are absent take no place in the lists.
struct Step {
  Step(const Primitive& work, const View& target) : primitive(work), output(target) {}

  Primitive primitive;
  View output;
  SmallVector<View, 3> inputs;
  std::vector<View> side_outputs;
  uint32_t roles = 1;  // A bit for each one that is present, if the primitive names its operands.

  // Inputs are set in the order of their roles, and so are side outputs. If the primitive names no
  // operands, this adds an input.
  Step& set(size_t role, const View& view);
  template <class Optional>
  requires requires(Optional view) { view.has_value(); }
  Step& set(size_t role, const Optional& view) { return view ? set(role, *view) : *this; }

  bool has(size_t role) const { return ((roles >> role) & 1U) != 0; }
  const View& operator[](size_t role) const;

  // The output, and then the side outputs.
  size_t output_count() const { return 1 + side_outputs.size(); }
  View& output_at(size_t i) { return i == 0 ? output : side_outputs[i - 1]; }
  const View& output_at(size_t i) const { return i == 0 ? output : side_outputs[i - 1]; }

  // The primitive's kAccess. Empty if it names no operands.
  std::span<const Access> access_by_role() const;
  Access access(size_t input) const;
  // Whether the step works if that input is the very view of that output.
  bool may_coincide(size_t input, size_t output_number) const {
    return (output_number == 0 || std::holds_alternative<FusedMap>(primitive)) &&
           access(input) == kAligned;
  }

  double cost() const;

  // Null if it has none.
  const View* index() const;
  // For a step that has an index.
  IndexRule index_rule() const;

  // Whether the output only gets the inputs' elements, cast.
  bool is_copy() const {
    return std::holds_alternative<Copy>(primitive) ||
           std::holds_alternative<Concatenate>(primitive);
  }
  // Whether some of the output may stay as it was.
  bool keeps_part_of_output() const { return std::holds_alternative<Compress>(primitive); }
  // Whether the output is the first input, changed by the last one where indices point.
  bool scatters() const {
    return std::holds_alternative<Scatter>(primitive) ||
           std::holds_alternative<ScatterSlices>(primitive);
  }
  bool replaces_by_index() const {
    const auto* scatter = std::get_if<Scatter>(&primitive);
    return scatter != nullptr ? scatter->combine == math::Combine::kReplace : scatters();
  }
};

}  // namespace foothill
