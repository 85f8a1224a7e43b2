// PyTorch's advanced indexing: self[i, :, j], where i and j are tensors.
#include <algorithm>

#include "aclnnop/aclnn_index.h"
#include "aclnnop/aclnn_index_put_impl.h"
#include "aclnnop/aclnn_one_hot.h"
#include "aclnnop/aclnn_put.h"
#include "ops/common/operator.h"
#include "ops/common/steps.h"

using namespace foothill;
using namespace foothill::ops;
using namespace foothill::ops::steps;

namespace {

// How a list of indices says that it leaves a dimension whole.
bool looks_absent(const Tensor& index, const Tensor& self) {
  return index.dtype == self.dtype && index.shape() == Dims{0};
}

// The slices that a list of indices names. Views are "leading" when what is indexed comes first.
class Selection {
 public:
  Selection(const Tensor& self, const std::vector<Tensor>& indices, bool ends_with_an_index)
      : self_(self) {
    if (indices.size() > self.rank()) {
      refuse("indices has {} members; it must have at most {}'s rank, {}", indices.size(),
             self.name, self.rank());
    }
    Dims whole;
    for (size_t d = 0; d < self.rank(); ++d) {
      const bool is_absent =
          d >= indices.size() ||
          (looks_absent(indices[d], self) && !(ends_with_an_index && d + 1 == indices.size()));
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

  // Of self[indices].
  Dims shape() const {
    Dims shape = slice_;
    shape.resize(place_);
    shape.append(index_shape_);
    shape.append(std::span(slice_).subspan(place_));
    return shape;
  }

  void add_read(Plan& plan, const View& out) const {
    if (element_count(index_shape_) == 0) return;
    const View target = leading(out);
    const View table = permuted(self_, order_);
    const View slots = add_slots(plan);
    if (const std::optional<View> rows = reshaped(table, rows_of(element_count(sizes_)))) {
      plan.add(GatherSlices{0}, target, *rows, slots);
      return;
    }
    // To name each element is cheaper than to copy what may be a much larger table.
    View firsts = slots;
    for (const int64_t size : slice_) firsts = unsqueezed(firsts, firsts.rank(), size);
    const Map position{Formula::kAddScaled, DType::kI64, {Scalar::of(element_count(slice_))}};
    plan.add(Gather{}, target, table,
             mapped(plan, position, broadcast(numbered(plan, slice_), target.shape()), firsts));
  }

  void add_replacement(Plan& plan, const View& values) const {
    if (element_count(index_shape_) == 0) return;
    Dims shape = index_shape_;
    shape.push_back(std::ssize(sizes_));
    const View tuples = plan.temporary(DType::kI64, shape);
    for (size_t k = 0; k < sizes_.size(); ++k) {
      plan.add(Copy{}, selected(tuples, index_shape_.size(), static_cast<int64_t>(k)),
               add_checked_index(plan, k));
    }
    const View table = permuted(self_, order_);
    plan.add(ScatterSlices{}, table, table, tuples, leading(values));
  }

  void add_accumulation(Plan& plan, const View& values) const {
    if (element_count(index_shape_) == 0) return;
    const View slots = flattened(plan, add_slots(plan));
    const View updates = in_shape(plan, leading(values), rows_of(slots.count()));
    change_in_shape(plan, permuted(self_, order_), rows_of(element_count(sizes_)),
                    [&](const View& rows) { add_slice_sums(plan, rows, rows, 0, slots, updates); });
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

  View add_checked_index(Plan& plan, size_t k) const {
    const View index = wrapped_index(plan, indices_[k], sizes_[k]);
    add_index_check(plan, index, sizes_[k]);
    return broadcast(index, index_shape_);
  }

  // Each slice's row-major position among the indexed dimensions.
  View add_slots(Plan& plan) const {
    View slots = add_checked_index(plan, 0);
    for (size_t k = 1; k < sizes_.size(); ++k) {
      slots = mapped(plan, {Formula::kAddScaled, DType::kI64, {Scalar::of(sizes_[k])}},
                     add_checked_index(plan, k), slots);
    }
    return slots;
  }

  const Tensor& self_;
  std::vector<View> indices_;
  Dims index_shape_;  // What they broadcast to.
  Dims order_;        // Of self's dimensions, the indexed ones first.
  Dims sizes_;        // Of those.
  Dims slice_;        // Of the others.
  size_t place_ = 0;  // Where the index's dimensions stand in the result.
};

void read_indexed(Plan& plan, const Tensor& self, const std::vector<Tensor>& indices,
                  const Tensor& out) {
  require_movable(self, out);
  // If self has an index's dtype, only out tells an empty index from an absent one.
  const auto is_unclear = [&](const Tensor& index) {
    return looks_absent(index, self) && kIndexTypes.contains(index.dtype);
  };
  if (out.count() == 0 && std::any_of(indices.begin(), indices.end(), is_unclear)) return;
  const Selection selection(self, indices, false);
  require_shape(out, selection.shape(), "the shape of self[indices]");
  selection.add_read(plan, out);
}

void write_indexed(Plan& plan, const Tensor& self, const std::vector<Tensor>& indices,
                   const Tensor& values, bool accumulate, bool /*unsafe*/) {
  require_dtype(self, accumulate ? kAddableTypes : kElementTypes);
  require_dtype(values, kElementTypes);
  // PyTorch ends no list with an absent index, so an empty one there selects nothing.
  const Selection selection(self, indices, kIndexTypes.contains(self.dtype));
  const Tensor cast = standing_for(values, as_dtype(plan, values, self.dtype));
  const View updates = broadcast_input(cast, selection.shape(), "the shape of selfRef[indices]");
  accumulate ? selection.add_accumulation(plan, updates) : selection.add_replacement(plan, updates);
}

void put(Plan& plan, const Tensor& self, const Tensor& index, const Tensor& source,
         bool accumulate) {
  require_dtype(self, kAddableTypes);
  require_dtype(index, kIndexTypes);
  require_same_dtype(source, self);
  if (source.count() != index.count()) {
    refuse("source has {} elements; it must have as many as index, {}", source.count(),
           index.count());
  }
  const View places = flattened(plan, wrapped_index(plan, index, self.count()));
  const View updates = flattened(plan, source);
  const Scatter scatter{0, accumulate ? math::Combine::kAdd : math::Combine::kReplace};
  change_in_shape(plan, self, {self.count()},
                  [&](const View& flat) { plan.add(scatter, flat, flat, places, updates); });
}

void one_hot(Plan& plan, const Tensor& self, int64_t classes, const Tensor& on, const Tensor& off,
             int64_t axis, const Tensor& out) {
  require_dtype(self, kCommonIntegers);
  require_dtype(out, kRealTypes);
  for (const Tensor* value : {&on, &off}) {
    require_same_dtype(*value, out);
    if (value->count() != 1)
      refuse("{} has shape {}; it must have 1 element", value->name, to_string(value->shape()));
  }
  const auto rank = std::ssize(self.shape()) + 1;
  if (axis < -rank || axis >= rank) refuse("axis is {}; it must be in [{}, {})", axis, -rank, rank);
  const size_t along = axis < 0 ? axis + rank : axis;
  const View labels = unsqueezed(self, along, classes);
  require_shape(out, labels.shape(), "self's shape with numClasses at axis");
  const View is_on = result_of(plan, Map{Formula::kEq, DType::kI64}, DType::kBool, out.shape(),
                               labels, spread(numbered(plan, {classes}), out.shape(), along));
  plan.add(Map{Formula::kWhere, out.dtype}, out, is_on, broadcast(squeezed(on), out.shape()),
           broadcast(squeezed(off), out.shape()));
}

}  // namespace

aclnnStatus aclnnIndexGetWorkspaceSize(const aclTensor* self, const aclTensorList* indices,
                                       aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare("aclnnIndex", read_indexed, {workspaceSize, executor}, In{"self", self},
                 TensorsIn{"indices", indices}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnIndex)

aclnnStatus aclnnIndexPutImplGetWorkspaceSize(aclTensor* selfRef, const aclTensorList* indices,
                                              const aclTensor* values, bool accumulate, bool unsafe,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnIndexPutImpl", write_indexed, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, TensorsIn{"indices", indices}, In{"values", values},
                 accumulate, unsafe);
}
FOOTHILL_PHASE_TWO(aclnnIndexPutImpl)

aclnnStatus aclnnInplacePutGetWorkspaceSize(aclTensor* selfRef, const aclTensor* index,
                                            const aclTensor* source, bool accumulate,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplacePut", put, {workspaceSize, executor}, InOut{"selfRef", selfRef},
                 In{"index", index}, In{"source", source}, accumulate);
}
FOOTHILL_PHASE_TWO(aclnnInplacePut)

aclnnStatus aclnnOneHotGetWorkspaceSize(const aclTensor* self, int64_t numClasses,
                                        const aclTensor* onValue, const aclTensor* offValue,
                                        int64_t axis, aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare("aclnnOneHot", one_hot, {workspaceSize, executor}, In{"self", self}, numClasses,
                 In{"onValue", onValue}, In{"offValue", offValue}, axis, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnOneHot)
