// Which anchors of a YOLO grid answer for which boxes.
#include <algorithm>

#include "bindings/aclop/types.h"
#include "math/formula_list.h"

namespace foothill::aclop {

using namespace ops;

// Marks every anchor of each cell that holds the centre of a box.
void responsible_anchors(Call& call) {
  const Tensor boxes = call.input(0).tensor();
  require_rank(boxes, 2);
  require_floats(boxes, {boxes.shape()[0], 4}, "four numbers for each box");
  const Dims cells = call.attribute("featmap_size").integers();
  const Dims strides = call.attribute("strides").integers();
  const int64_t anchors = call.attribute("num_base_anchors").integer();
  if (cells.size() != 2 || strides.size() != 2 ||
      std::min({cells[0], cells[1], strides[0], strides[1], anchors}) < 1) {
    refuse("featmap_size and strides must be two positive numbers, and num_base_anchors one");
  }
  const Tensor out = shaped(call.output(0), Dims{cells[0], cells[1], anchors}).tensor();
  require_dtype(out, {DType::kU8, DType::kBool});
  const PlanBuilder builder = call.builder();
  const View places = builder.empty(DType::kI64, {boxes.shape()[0], 2});
  for (const int64_t axis : {0, 1}) {
    const View sum =
        builder.map(Formula::kAdd, {selected(boxes, 1, axis), selected(boxes, 1, axis + 2)});
    builder.store(selected(places, 1, 1 - axis), Formula::kFloorDiv,
                  {sum, builder.constant(2 * static_cast<double>(strides[axis]))});
  }
  const View marks =
      builder.add_temporary(ScatterSlices{}, DType::kU8, cells, filled(0, cells, DType::kU8),
                            places, filled(1, {boxes.shape()[0]}, DType::kU8));
  builder.store(out, unsqueezed(marks, 2));
}

// A responsible anchor gets 1 + the number of a ground-truth box: of the last one whose best anchor
// it is, or else of its own best one, if that overlaps it enough.
void assign_positives(Call& call) {
  using enum Formula;
  const PlanBuilder builder = call.builder();
  const Tensor overlaps = call.input(1).tensor();
  require_rank(overlaps, 2);
  require_dtype(overlaps, kFloats);
  const auto along = [&](size_t dim, const Value& value) {
    Tensor vector = value.tensor();
    require_dtype(vector, kRealTypes);
    require_shape(vector, {overlaps.shape()[dim]}, "one size of the overlaps");
    return vector;
  };
  const Tensor assigned = along(1, call.input(0));
  const Tensor is_responsible = along(1, call.input(2));
  const Tensor best_overlaps = along(1, call.input(3));
  const Tensor best_boxes = along(1, call.input(4));
  const Tensor truth_overlaps = along(0, call.input(5));
  const Tensor truth_anchors = along(0, call.input(6));
  const Tensor truth_count = shaped(call.input(7), Dims()).tensor();
  require_dtype(truth_count, kIndexTypes);
  const Tensor out = along(1, call.output(0));
  const auto exceeds = [&](const View& overlap, const char* threshold) {
    return builder.map(kGt, {overlap, builder.constant(call.attribute(threshold).real())});
  };
  const auto label = [&](const View& box) { return builder.map(kAdd, {box, builder.constant(1)}); };

  const View truths = builder.arange(truth_overlaps.shape());
  const View counts = builder.map(
      kMul, {exceeds(truth_overlaps, "min_pos_iou"), builder.map(kLt, {truths, truth_count})});
  const View is_best =
      call.attribute("gt_max_assign_all").flag()
          ? builder.map(kEq, {matrices_transposed(overlaps), truth_overlaps})
          : builder.in(DType::kI64)
                .map(kEq, {unsqueezed(builder.arange(out.shape()), 1), truth_anchors});
  View labels =
      builder.map(kWhere, {exceeds(best_overlaps, "pos_iou_thr"), label(best_boxes), assigned});
  if (truths.count() > 0) {
    const View claims = builder.map(kMul, {is_best, builder.map(kMul, {counts, label(truths)})});
    const View last = selected(builder.reduce(Reduce::Kind::kMax, claims), 1, 0);
    labels = builder.map(kWhere, {last, last, labels});
  }
  builder.store(out, kWhere, {is_responsible, labels, assigned});
}

}  // namespace foothill::aclop
