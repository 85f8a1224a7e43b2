// The pixels that a deformable convolution reads, laid out for an ordinary one.
#include "bindings/aclop/types.h"
#include "ops/common/indices.h"
#include "ops/windows/planners.h"

namespace foothill::aclop {

using namespace ops;

namespace {

// Along the height (axis 0) or the width: where each tap of each window lies, as [windows, taps].
View tap_positions(Call& call, size_t axis, int64_t windows, int64_t taps) {
  const PlanBuilder builder = call.builder();
  const auto step = [&](const char* name) {
    return static_cast<double>(middle(call.attribute(name, Dims(4, 1))).integers()[axis]);
  };
  const Dims pads = call.attribute("pads").integers();
  if (pads.size() != 4) refuse("pads is {}; it must have 4 numbers", to_string(pads));
  const View unpadded = builder.map(
      Formula::kWeightedSum, {unsqueezed(builder.arange({windows}), 1), builder.arange({taps})},
      {step("strides"), step("dilations")});
  return builder.map(Formula::kSub,
                     {unpadded, builder.constant(static_cast<double>(pads[2 * axis]))});
}

}  // namespace

// x is [N, H, W, C]. The offsets are [N, windows down, windows across, 3 * groups * taps]: all the
// shifts along the width, all those along the height, and then all the factors.
void deformable_samples(Call& call) {
  expect(call, call.attribute("data_format", "NCHW"), "NHWC");
  expect(call, call.attribute("modulated"), 1);
  const Tensor x = call.input(0).tensor();
  const Tensor offsets = call.input(1).tensor();
  const Tensor out = call.output(0).tensor();
  const Dims kernel = call.attribute("ksize").integers();
  const int64_t groups = call.attribute("deformable_groups", 1).integer();
  require_rank(x, 4);
  require_rank(offsets, 4);
  require_dtype(x, kFloats);
  if (kernel.size() != 2 || kernel[0] < 1 || kernel[1] < 1 || groups < 1 ||
      x.shape()[3] % groups != 0) {
    refuse("ksize is {} and deformable_groups {}; they must be two sizes, and divide {} channels",
           to_string(kernel), groups, x.shape()[3]);
  }
  const int64_t batch = x.shape()[0];
  const int64_t down = offsets.shape()[1];
  const int64_t across = offsets.shape()[2];
  const int64_t width = x.shape()[3] / groups;
  const int64_t numbers = checked_count({3, groups, kernel[0], kernel[1]}, "ksize");
  require_floats(offsets, {batch, down, across, numbers}, "three numbers for each group and tap");
  const int64_t rows = size_product(down, kernel[0], "ksize");
  const int64_t columns = size_product(across, kernel[1], "ksize");
  require_floats(out, {batch, rows, columns, x.shape()[3]}, "a pixel for each tap of each window");
  if (out.count() == 0) return;

  // Each group is an image of its own, and the taps are [N, groups, down, taps, across, taps].
  const PlanBuilder builder = call.builder();
  const View parts =
      builder.reshape(offsets, {batch, down, across, 3, groups, kernel[0], kernel[1]});
  const auto part = [&](int64_t i) { return permuted(selected(parts, 3, i), {0, 3, 1, 4, 2, 5}); };
  const Dims taps = part(0).shape();
  const View grid = builder.empty(with_sizes_at(taps, 5, {kernel[1], 2}));
  for (const size_t axis : {0, 1}) {
    const auto coordinate = static_cast<int64_t>(1 - axis);
    View positions = tap_positions(call, axis, offsets.shape()[axis + 1], kernel[axis]);
    if (axis == 0) positions = unsqueezed(unsqueezed(positions, 2), 3);
    const auto size = static_cast<double>(x.shape()[axis + 1]);
    builder.store(selected(grid, 6, coordinate), Formula::kAffine,
                  {builder.map(Formula::kAdd, {part(coordinate), positions}),
                   builder.constant(2 / size), builder.constant(1 / size - 1)});
  }
  const View images =
      builder.reshape(builder.cast(permuted(split(x, 3, groups, width), {0, 3, 4, 1, 2})),
                      {batch * groups, width, x.shape()[1], x.shape()[2]});
  const View samples = builder.empty({batch * groups, width, rows, columns});
  plan_grid_sample(builder, 2, with_view(x, images),
                   with_view(offsets, builder.reshape(grid, {batch * groups, rows, columns, 2})),
                   /*interpolation=*/0, /*padding=*/0, /*aligns_corners=*/false,
                   with_view(out, samples));
  builder.store(permuted(split(out, 3, groups, width), {0, 3, 4, 1, 2}), Formula::kMul,
                {builder.reshape(samples, {batch, groups, width, rows, columns}),
                 builder.reshape(part(2), {batch, groups, 1, rows, columns})});
}

}  // namespace foothill::aclop
