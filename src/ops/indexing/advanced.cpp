// PyTorch's advanced indexing: self[i, :, j], where i and j are tensors.
#include <algorithm>

#include "ops/common/indices.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

namespace {

// torch-npu passes `:` in a list of indices as a tensor of self's dtype and of shape [0].
bool is_none(const Tensor& index, const Tensor& self) {
  return index.dtype == self.dtype && index.shape() == Dims{0};
}

// The slices that a list of indices names. Views are "leading" when what is indexed comes first.
class AdvancedIndex {
 public:
  AdvancedIndex(const Tensor& self, const Tensors& indices, bool ends_with_an_index) : self_(self) {
    if (indices.size() > self.rank()) {
      refuse("indices has {} members; it must have at most {}'s rank, {}", indices.size(),
             self.name, self.rank());
    }
    Dims whole;
    for (size_t d = 0; d < self.rank(); ++d) {
      const bool is_absent =
          d >= indices.size() ||
          (is_none(indices[d], self) && !(ends_with_an_index && d + 1 == indices.size()));
      (is_absent ? whole : order_).push_back(static_cast<int64_t>(d));
      (is_absent ? slice_ : sizes_).push_back(self.shape()[d]);
      if (!is_absent) take(indices[d]);
    }
    if (order_.empty()) refuse("indices holds no index; it must have one for some dimension");
    const bool are_adjacent = order_.back() - order_[0] + 1 == std::ssize(order_);
    place_ = are_adjacent ? order_[0] : 0;
    order_.append(whole);
    if (index_shape_.size() >= kUsualMaxRank ||
        index_shape_.size() + slice_.size() > kUsualMaxRank) {
      refuse("indices broadcast to {}; that must have rank 7 at most, and what they select rank 8",
             to_string(index_shape_));
    }
    checked_count(shape(), "indices");
  }

  // The shape of self[indices].
  Dims shape() const {
    Dims shape = slice_;
    shape.resize(place_);
    shape.append(index_shape_);
    shape.append(std::span(slice_).subspan(place_));
    return shape;
  }

  void add_read(PlanBuilder builder, const View& out) const {
    if (element_count(index_shape_) == 0) return;
    const View target = leading(out);
    const View table = permuted(self_, order_);
    const View slots = add_slots(builder);
    if (const std::optional<View> rows = reshaped(table, rows_of(element_count(sizes_)))) {
      builder.add(GatherSlices{0}, target, *rows, slots);
      return;
    }
    // The table is not contiguous. An index for each element is cheaper than a copy of all of it.
    View firsts = slots;
    for (const int64_t size : slice_) firsts = unsqueezed(firsts, firsts.rank(), size);
    const Map position{Formula::kAddScaled, DType::kI64, {Scalar::of(element_count(slice_))}};
    builder.add(Gather{}, target, table,
                builder.map(position, broadcast(builder.arange(slice_), target.shape()), firsts));
  }

  void add_replacement(PlanBuilder builder, const View& values) const {
    if (element_count(index_shape_) == 0) return;
    Dims shape = index_shape_;
    shape.push_back(std::ssize(sizes_));
    const View tuples = builder.empty(DType::kI64, shape);
    for (size_t k = 0; k < sizes_.size(); ++k) {
      builder.add(Copy{}, selected(tuples, index_shape_.size(), static_cast<int64_t>(k)),
                  add_checked_index(builder, k));
    }
    const View table = permuted(self_, order_);
    builder.add(ScatterSlices{}, table, table, tuples, leading(values));
  }

  void add_accumulation(PlanBuilder builder, const View& values) const {
    if (element_count(index_shape_) == 0) return;
    const View slots = builder.flatten(add_slots(builder));
    const View updates = builder.reshape(leading(values), rows_of(slots.count()));
    builder.update_reshaped(
        permuted(self_, order_), rows_of(element_count(sizes_)),
        [&](const View& rows) { add_slice_sums(builder, rows, rows, 0, slots, updates); });
  }

 private:
  void take(const Tensor& index) {
    require_dtype(index, kIndexTypes);
    const std::optional<Dims> joint = broadcast_shapes(index_shape_, index.shape());
    if (!joint) {
      refuse("indices has a member of shape {}; it must broadcast with those before it, {}",
             to_string(index.shape()), to_string(index_shape_));
    }
    index_shape_ = *joint;
    indices_.push_back(index);
  }

  Dims rows_of(int64_t count) const {
    Dims shape{count};
    shape.append(slice_);
    return shape;
  }

  View leading(View view) const {
    for (size_t d = 0; d < index_shape_.size(); ++d) view = with_dim_moved(view, place_ + d, d);
    return view;
  }

  View add_checked_index(PlanBuilder builder, size_t k) const {
    const View index = wrapped_index(builder, indices_[k], sizes_[k]);
    add_index_check(builder, index, sizes_[k]);
    return broadcast(index, index_shape_);
  }

  // Each slice's row-major position among the indexed dimensions.
  View add_slots(PlanBuilder builder) const {
    View slots = add_checked_index(builder, 0);
    for (size_t k = 1; k < sizes_.size(); ++k) {
      slots = builder.map({Formula::kAddScaled, DType::kI64, {Scalar::of(sizes_[k])}},
                          add_checked_index(builder, k), slots);
    }
    return slots;
  }

  const Tensor& self_;
  std::vector<View> indices_;
  Dims index_shape_;  // The indices' broadcast shape.
  Dims order_;        // A permutation of self's dimensions, the indexed ones first.
  Dims sizes_;        // The sizes of the indexed dimensions.
  Dims slice_;        // The sizes of the others.
  size_t place_ = 0;  // Where the index's dimensions stand in the result.
};

}  // namespace

void plan_index(PlanBuilder builder, const Tensor& self, const Tensors& indices,
                const Tensor& out) {
  require_movable(self, out);
  // If self has an index's dtype, only out tells an empty index from an absent one.
  const auto is_unclear = [&](const Tensor& index) {
    return is_none(index, self) && kIndexTypes.contains(index.dtype);
  };
  if (out.count() == 0 && std::any_of(indices.begin(), indices.end(), is_unclear)) return;
  const AdvancedIndex selection(self, indices, false);
  require_shape(out, selection.shape(), "the shape of self[indices]");
  selection.add_read(builder, out);
}

void plan_index_put(PlanBuilder builder, const Tensor& self, const Tensors& indices,
                    const Tensor& values, bool accumulate, bool /*unsafe*/) {
  require_dtype(self, accumulate ? kAddableTypes : kElementTypes);
  // PyTorch ends no list with an absent index, so an empty one there selects nothing.
  const AdvancedIndex selection(self, indices, kIndexTypes.contains(self.dtype));
  const Tensor cast = with_view(values, builder.cast(values, self.dtype));
  const View updates = broadcast_input(cast, selection.shape(), "the shape of selfRef[indices]");
  accumulate ? selection.add_accumulation(builder, updates)
             : selection.add_replacement(builder, updates);
}

void plan_put(PlanBuilder builder, const Tensor& self, const Tensor& index, const Tensor& source,
              bool accumulate) {
  require_same_dtype(source, self);
  if (source.count() != index.count()) {
    refuse("source has {} elements; it must have as many as index, {}", source.count(),
           index.count());
  }
  const View places = builder.flatten(wrapped_index(builder, index, self.count()));
  const View updates = builder.flatten(source);
  const Scatter scatter{0, accumulate ? math::Combine::kAdd : math::Combine::kReplace};
  builder.update_reshaped(self, {self.count()}, [&](const View& flat) {
    builder.add(scatter, flat, flat, places, updates);
  });
}

}  // namespace foothill::ops
