// A linear layer with a matrix for each of G groups of rows, and the checks of its arguments.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ops/common/checks.h"

namespace foothill::ops::experts {

// ((x @ weight + sum(x) * weight_offset) * scale) + bias. An i32 bias is added before the scale.
struct Layer {
  std::vector<View> weights;  // One of [G, K, N], or G of [1, K, N].
  // These are [G, N].
  std::optional<View> bias;
  std::optional<View> scale;
  std::optional<View> weight_offset;

  int64_t groups() const { return std::ssize(weights) * weights[0].shape()[0]; }
  int64_t width() const { return weights[0].shape()[2]; }
};

// Each list has one tensor with a first dimension of G, or G tensors without it.
struct LayerArguments {
  Tensors weight;
  MaybeTensors bias = {};
  MaybeTensors scale = {};
  MaybeTensors antiquant_scale = {};
  MaybeTensors antiquant_offset = {};

  void check_lengths() const;
  // For rows of `depth` elements of this dtype.
  Layer checked(PlanBuilder builder, DType dtype, int64_t depth) const;
  // Those of one product.
  LayerArguments member(size_t number) const;
};

inline MaybeTensors as_list(const MaybeTensor& tensor) {
  return tensor ? MaybeTensors(Tensors{*tensor}) : std::nullopt;
}

// Requires that the list has `count` members of one dtype. `origin` names a list of that length.
void require_members(const Tensors& list, const char* argument, size_t count, const char* origin);

// The members as one [G, N].
View stacked(PlanBuilder builder, std::span<const View> members);

// Where each group stops, as i64 [G]. A list that does not fit in `rows` is a fault.
View group_ends(PlanBuilder builder, const Tensor& list, int64_t list_type, int64_t groups,
                int64_t rows);

// The same for a list in the host's memory, which must use all of the rows.
std::vector<int64_t> checked_ends(const Dims& list, bool is_cumulative, const char* argument,
                                  int64_t groups, int64_t rows);

}  // namespace foothill::ops::experts
