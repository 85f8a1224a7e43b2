// Regions of interest, non-maximum suppression and rotated boxes.
#include <numbers>

#include "bindings/aclop/types.h"
#include "ops/common/indices.h"

namespace foothill::aclop {

using namespace ops;
using enum Formula;

namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr int64_t kMostSamples = 4096;

// With -1 for any size.
Tensor floats_of_shape(const Value& value, const Dims& shape, const char* origin) {
  Tensor tensor = value.tensor();
  require_rank(tensor, shape.size());
  Dims wanted = shape;
  for (size_t d = 0; d < shape.size(); ++d) {
    if (shape[d] < 0) wanted[d] = tensor.shape()[d];
  }
  require_floats(tensor, wanted, origin);
  return tensor;
}

View dense(PlanBuilder builder, const View& view) {
  return view.dtype == DType::kF32 && view.layout.is_row_major() ? view
                                                                 : builder.clone(view, DType::kF32);
}

// `write` needs a dense f32 output.
void write_dense(PlanBuilder builder, const View& out, FunctionRef<void(const View&)> write) {
  if (out.dtype == DType::kF32 && out.layout.is_row_major()) return write(out);
  const View result = builder.empty(DType::kF32, out.shape());
  write(result);
  builder.store(out, result);
}

RoiSampling sampling_of(Call& call) {
  enum EndMode : uint8_t { kPlain, kInclusive, kAligned, kAlsoAligned };
  const int64_t mode = call.attribute("roi_end_mode", kInclusive).integer();
  const int64_t samples = call.attribute("sample_num", 2).integer();
  if (mode < kPlain || mode > kAlsoAligned)
    refuse("roi_end_mode is {}; it must be in [0, 3]", mode);
  if (samples > kMostSamples)
    refuse("sample_num is {}; it must be at most {}", samples, kMostSamples);
  return {call.attribute("spatial_scale").real(), mode >= kAligned ? -0.5 : 0,
          mode == kInclusive ? 1.0 : 0.0, mode == kPlain ? 1.0 : 0.0,
          std::max<int64_t>(samples, 0)};
}

Dims bins_of(Call& call, const Tensor& rois, const Tensor& features) {
  return {rois.shape()[0], features.shape()[1], call.attribute("pooled_height").integer(),
          call.attribute("pooled_width").integer()};
}

View component(const View& boxes, int64_t i) { return selected(boxes, boxes.rank() - 1, i); }

// Lists of boxes [B, N, 4 or 5] with scores [B, N], best first, and which of them are kept.
struct Suppression {
  Suppression(PlanBuilder builder, const View& boxes, const View& given_scores,
              const View& least_score, const View& threshold, int64_t most)
      : order(builder.empty(DType::kI64, given_scores.shape())),
        scores(builder.empty(given_scores.shape())),
        sorted(builder.empty(boxes.shape())),
        kept(builder.empty(DType::kBool, given_scores.shape())) {
    builder.add(Sort{true}, order, dense(builder, given_scores)).set(Sort::kValues, scores);
    builder.add(GatherSlices{1}, sorted, dense(builder, boxes),
                unsqueezed(order, 2, boxes.shape()[2]));
    const View candidates = builder.empty(DType::kBool, scores.shape());
    builder.store(candidates, kGt, {scores, least_score});
    builder.add(Suppress{most}, kept, sorted, candidates, builder.clone(threshold));
  }

  View order;
  View scores;
  View sorted;
  View kept;
};

// From corners and an angle to a centre, sizes and an angle.
View centred(PlanBuilder builder, const View& boxes, bool has_corners, double radians_per_unit) {
  View result = builder.clone(boxes);
  for (int64_t axis = 0; has_corners && axis < 2; ++axis) {
    const View low = component(boxes, axis);
    const View high = component(boxes, axis + 2);
    builder.store(component(result, axis), kWeightedSum, {low, high}, {0.5, 0.5});
    builder.store(component(result, axis + 2), kSub, {high, low});
  }
  builder.store(component(result, 4), kMul,
                {component(boxes, 4), builder.constant(radians_per_unit)});
  return result;
}

}  // namespace

void roi_align(Call& call) {
  const Tensor features = floats_of_shape(call.input(0), Dims(4, -1), "images");
  const Tensor rois =
      floats_of_shape(call.input(1), {-1, 5}, "an image and two corners for each region");
  const Tensor out =
      floats_of_shape(call.output(0), bins_of(call, rois, features), "the regions' bins");
  const PlanBuilder builder = call.builder();
  const RoiAlign align{sampling_of(call)};
  write_dense(builder, out, [&](const View& bins) {
    builder.add(align, bins, dense(builder, features), dense(builder, rois));
  });
}

void roi_align_gradient(Call& call) {
  const Tensor rois =
      floats_of_shape(call.input(1), {-1, 5}, "an image and two corners for each region");
  const Tensor out = floats_of_shape(call.output(0), Dims(4, -1), "images");
  require_shape(out, call.attribute("xdiff_shape").integers(), "xdiff_shape");
  const Tensor gradient =
      floats_of_shape(call.input(0), bins_of(call, rois, out), "the regions' bins");
  const PlanBuilder builder = call.builder();
  const RoiAlignGradient spread{sampling_of(call)};
  write_dense(builder, out, [&](const View& images) {
    builder.add(spread, images, dense(builder, gradient), dense(builder, rois));
  });
}

// The output's length is the limit. Zeros follow the kept boxes' positions.
void suppress(Call& call) {
  ignore(call, call.input(2), call.attribute("pad_to_max_output_size"));
  const Tensor boxes = floats_of_shape(call.input(0), {-1, 4}, "two corners for each box");
  const Tensor scores = floats_of_shape(call.input(1), {boxes.shape()[0]}, "a score for each box");
  const Tensor threshold = floats_of_shape(shaped(call.input(3), Dims()), {}, "one number");
  const Tensor least = floats_of_shape(shaped(call.input(4), Dims()), {}, "one number");
  const Tensor positions = i64(flat(call.output(0))).tensor();
  const Tensor count = i64(shaped(call.output(1), 1)).tensor();
  const PlanBuilder builder = call.builder();
  const Suppression result(builder, unsqueezed(boxes, 0), unsqueezed(scores, 0), least, threshold,
                           positions.count());
  const View packed = builder.empty(DType::kI64, positions.shape());
  add_compress(builder, Compress{std::make_shared<std::atomic<int64_t>>()}, packed, result.kept,
               result.order);
  builder.store(positions, packed);
  builder.add(Reduce{Reduce::Kind::kSum, DType::kI64, 1}, count, result.kept);
}

// The boxes come in their order, each with its score.
void suppress_with_mask(Call& call) {
  const Tensor input = floats_of_shape(call.input(0), {-1, -1}, "a row for each box");
  const int64_t count = input.shape()[0];
  if (input.shape()[1] < 5)
    refuse("input 0 has shape {}; a row must have 5 numbers or more", to_string(input.shape()));
  const PlanBuilder builder = call.builder();
  const View kept = builder.empty(DType::kBool, {1, count});
  builder.add(Suppress{count}, kept, builder.clone(unsqueezed(sliced(input, 1, 0, 4), 0)),
              builder.in(DType::kBool).full({1, count}, 1),
              builder.full({}, call.attribute("iou_threshold", 0.5).real()));
  builder.store(floats_of_shape(call.output(0), {count, 5}, "each box with its score"),
                sliced(input, 1, 0, 5));
  builder.store(i64(shaped(call.output(1), count)).tensor(), builder.arange({count}));
  builder.store(typed(shaped(call.output(2), Dims{1, count}), DType::kU8).tensor(), kept);
}

void suppress_rotated(Call& call) {
  const Tensor boxes = floats_of_shape(call.input(0), {-1, 5}, "a row for each box");
  const int64_t count = boxes.shape()[0];
  const Tensor scores = floats_of_shape(call.input(1), {count}, "a score for each box");
  if (element_count(call.input(2).shape()) > 1)
    refuse("input 2 has labels; Foothill lacks that mode");
  const bool has_corners = call.attribute("mode", 0).flag();
  const int64_t most = call.attribute("max_output_size", -1).integer();
  const PlanBuilder builder = call.builder();
  const Suppression result(
      builder,
      unsqueezed(centred(builder, boxes, has_corners,
                         has_corners ? -kRadiansPerDegree : kRadiansPerDegree),
                 0),
      unsqueezed(scores, 0), builder.constant(call.attribute("score_threshold", 0).real()),
      builder.constant(call.attribute("iou_threshold").real()), most < 0 ? count : most);
  const DynamicTensor kept_boxes = call.output(0).dynamic();
  const DynamicTensor positions = call.output(1).dynamic();
  require_like(kept_boxes, boxes);
  require_dtype(positions, kIndexTypes);
  require_shape(positions, {count}, "an element for each box");
  const View packed = builder.empty(DType::kI64, {count});
  for (const DynamicTensor* each : {&kept_boxes, &positions}) {
    add_compress(builder, Compress{each->size}, packed, result.kept, result.order);
  }
  builder.store(positions, packed);
  builder.add(GatherSlices{0}, kept_boxes, boxes, packed);
}

// Each class of each image is suppressed on its own, and then the image's best boxes are taken.
void suppress_by_class(Call& call) {
  expect(call, call.attribute("change_coordinate_frame"), 0);
  expect(call, call.attribute("transpose_box"), 0);
  const Tensor scores = floats_of_shape(call.input(1), {-1, -1, -1}, "[images, boxes, classes]");
  const int64_t images = scores.shape()[0];
  const int64_t count = scores.shape()[1];
  const int64_t classes = scores.shape()[2];
  const Tensor boxes =
      floats_of_shape(call.input(0), {images, count, -1, 4}, "corners for each score");
  const View all = broadcast_input(boxes, {images, count, classes, 4}, "corners for each score");
  const int64_t total = call.attribute("max_total_size").integer();
  const std::array outputs{
      floats_of_shape(call.output(0), {images, total, 4}, "max_total_size boxes"),
      floats_of_shape(call.output(1), {images, total}, "max_total_size scores"),
      floats_of_shape(call.output(2), {images, total}, "max_total_size classes")};
  const PlanBuilder builder = call.builder();
  const Suppression result(builder,
                           builder.reshape(transposed(all, 1, 2), {images * classes, count, 4}),
                           builder.reshape(transposed(scores, 1, 2), {images * classes, count}),
                           builder.constant(call.attribute("score_threshold").real()),
                           builder.constant(call.attribute("iou_threshold").real()),
                           call.attribute("max_size_per_class").integer());
  const Dims each{images, classes * count};
  const Dims best{images, std::min(total, each[1])};
  const View ranks = builder.map(kWhere, {result.kept, result.scores, builder.constant(-HUGE_VAL)});
  const View places =
      builder.add_temporary(Sort{true}, DType::kI64, best, builder.reshape(ranks, each));
  const auto pick = [&](const View& values) {
    return builder.add_temporary(GatherSlices{1}, values.dtype, best, builder.reshape(values, each),
                                 places);
  };
  const View is_valid = pick(result.kept);
  const auto store = [&](const View& out, const View& values) {
    builder.store(sliced(out, 1, 0, best[1]), kWhere, {is_valid, values, builder.constant(0)});
    builder.store(sliced(out, 1, best[1], total - best[1]), builder.constant(0));
  };
  for (int64_t i = 0; i < 4; ++i)
    store(component(outputs[0], i), pick(component(result.sorted, i)));
  store(outputs[1], pick(result.scores));
  store(outputs[2],
        builder.in(DType::kI64).map(kFloorDiv, {places, constant(std::max<int64_t>(count, 1))}));
  builder.add(Reduce{Reduce::Kind::kSum, DType::kI64, 1},
              i64(shaped(call.output(3), images)).tensor(), is_valid);
}

// The boxes are [B, 5, N] and [B, 5, K].
void rotated_overlaps(Call& call, bool gives_ratio) {
  const Tensor a = floats_of_shape(call.input(0), {-1, 5, -1}, "a column for each box");
  const Tensor b = floats_of_shape(call.input(1), {a.shape()[0], 5, -1}, "a column for each box");
  const Tensor out = floats_of_shape(call.output(0), {a.shape()[0], a.shape()[2], b.shape()[2]},
                                     "an element for each pair");
  const PlanBuilder builder = call.builder();
  const bool has_corners = call.attribute("trans", 0).flag();
  const View left = centred(builder, matrices_transposed(a), has_corners, kRadiansPerDegree);
  const View right = centred(builder, matrices_transposed(b), has_corners, kRadiansPerDegree);
  const View shared =
      builder.add_temporary(RotatedOverlaps{}, DType::kF32, out.shape(), left, right);
  if (!gives_ratio) return builder.store(out, shared);
  expect(call, call.attribute("is_cross"), 1);
  ignore(call, call.attribute("value"));
  const auto area = [&](const View& boxes, size_t dim) {
    return unsqueezed(builder.map(kMul, {component(boxes, 2), component(boxes, 3)}), dim);
  };
  const bool is_of_first = choice(call.attribute("mode", "iou"), {"iou", "iof"}).flag();
  const View whole =
      is_of_first ? area(left, 2)
                  : builder.map(kSub, {builder.map(kAdd, {area(left, 2), area(right, 1)}), shared});
  builder.store(out, kWhere, {shared, builder.map(kDiv, {shared, whole}), builder.constant(0)});
}

}  // namespace foothill::aclop
