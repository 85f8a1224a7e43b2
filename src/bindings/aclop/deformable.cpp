// The pixels that a deformable convolution reads, laid out for an ordinary one.
#include "bindings/aclop/types.h"
#include "math/formula_list.h"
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

// x is [N, H, W, C]. The offsets are [N, windows down, windows across, 3 * groups * taps]: all the
// shifts along the width, all those along the height, and then all the factors. Each group is
// sampled as an image of its own. That is done in f64, since a grid's coordinates are in [-1, 1]
// and f32 would misplace the taps in a large image.
class Deformation {
 public:
  Deformation(Call& call, size_t first_input)
      : builder(call.builder().in(DType::kF64)),
        x(call.input(first_input).tensor()),
        offsets(call.input(first_input + 1).tensor()),
        call_(call),
        kernel_(call.attribute("ksize").integers()),
        groups_(call.attribute("deformable_groups", 1).integer()) {
    expect(call, call.attribute("data_format", "NCHW"), "NHWC");
    expect(call, call.attribute("modulated"), 1);
    require_rank(x, 4);
    require_rank(offsets, 4);
    require_dtype(x, kFloats);
    if (kernel_.size() != 2 || kernel_[0] < 1 || kernel_[1] < 1 || groups_ < 1 ||
        x.shape()[3] % groups_ != 0) {
      refuse("ksize is {} and deformable_groups {}; they must be two sizes, and divide {} channels",
             to_string(kernel_), groups_, x.shape()[3]);
    }
    const int64_t numbers = checked_count({3, groups_, kernel_[0], kernel_[1]}, "ksize");
    require_floats(offsets, {x.shape()[0], offsets.shape()[1], offsets.shape()[2], numbers},
                   "three numbers for each group and tap");
    rows_ = size_product(offsets.shape()[1], kernel_[0], "ksize");
    columns_ = size_product(offsets.shape()[2], kernel_[1], "ksize");
  }

  Tensor taps(const Value& value) const {
    Tensor tensor = value.tensor();
    require_floats(tensor, {x.shape()[0], rows_, columns_, x.shape()[3]},
                   "a pixel for each tap of each window");
    return tensor;
  }

  // [N, H, W, C] as [N, groups, C / groups, H, W].
  View by_group(const View& pixels) const {
    return permuted(split(pixels, 3, groups_, x.shape()[3] / groups_), {0, 3, 4, 1, 2});
  }

  // One third of the offsets, as [N, groups, down, taps, across, taps].
  View part(const View& all, int64_t i) const {
    const View thirds = split(all, 3, 3, all.shape()[3] / 3);
    const View grouped = split(selected(thirds, 3, i), 3, groups_, kernel_[0] * kernel_[1]);
    return permuted(split(grouped, 4, kernel_[0], kernel_[1]), {0, 3, 1, 4, 2, 5});
  }

  View factors() const {
    return builder.reshape(part(offsets, 2), {x.shape()[0], groups_, 1, rows_, columns_});
  }

  // What a grid's coordinate gains for each pixel. Coordinate 0 is along the width.
  double slope(int64_t coordinate) const {
    return 2 / static_cast<double>(x.shape()[2 - coordinate]);
  }

  Tensor grid() const {
    Dims shape = part(offsets, 0).shape();
    shape.push_back(2);
    const View points = builder.empty(shape);
    for (const int64_t coordinate : {0, 1}) {
      const size_t axis = 1 - coordinate;
      View positions = tap_positions(call_, axis, offsets.shape()[axis + 1], kernel_[axis]);
      if (axis == 0) positions = unsqueezed(unsqueezed(positions, 2), 3);
      builder.store(
          selected(points, 6, coordinate), Formula::kAffine,
          {builder.in(computed(offsets.dtype))
               .map(Formula::kAdd, {part(offsets, coordinate), positions}),
           builder.constant(slope(coordinate)), builder.constant(slope(coordinate) / 2 - 1)});
    }
    return with_view(offsets,
                     builder.reshape(points, {x.shape()[0] * groups_, rows_, columns_, 2}));
  }

  // What by_group gives, with the groups among the images.
  Tensor as_images(const View& grouped) const {
    const Dims& sizes = grouped.shape();
    return with_view(x, builder.reshape(builder.cast(grouped),
                                        {sizes[0] * sizes[1], sizes[2], sizes[3], sizes[4]}));
  }

  // In the shape that by_group gives.
  View samples(const Tensor& images, const Tensor& points) const {
    View result = builder.empty({x.shape()[0], groups_, x.shape()[3] / groups_, rows_, columns_});
    plan_grid_sample(builder, 2, images, points, /*interpolation=*/0, /*padding=*/0,
                     /*aligns_corners=*/false, as_images(result));
    return result;
  }

  PlanBuilder builder;
  Tensor x;
  Tensor offsets;

 private:
  Call& call_;
  Dims kernel_;
  int64_t groups_;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
};

}  // namespace

void deformable_samples(Call& call) {
  const Deformation deformation(call, 0);
  const Tensor out = deformation.taps(call.output(0));
  const Tensor images = deformation.as_images(deformation.by_group(deformation.x));
  deformation.builder.store(
      deformation.by_group(out), Formula::kMul,
      {deformation.samples(images, deformation.grid()), deformation.factors()});
}

void deformable_samples_gradient(Call& call) {
  const Deformation deformation(call, 1);
  const PlanBuilder builder = deformation.builder;
  const View gradient = deformation.by_group(deformation.taps(call.input(0)));
  const Tensor grad_x = call.output(0).tensor();
  const Tensor grad_offsets = call.output(1).tensor();
  require_like(grad_x, deformation.x);
  require_like(grad_offsets, deformation.offsets);
  const Tensor images = deformation.as_images(deformation.by_group(deformation.x));
  const Tensor grid = deformation.grid();
  const View grad_images = builder.empty(deformation.by_group(grad_x).shape());
  const Tensor grad_grid = with_view(grid, builder.empty(grid.shape()));
  plan_grid_sample_backward(
      builder, 2,
      deformation.as_images(builder.map(Formula::kMul, {gradient, deformation.factors()})), images,
      grid, /*interpolation=*/0, /*padding=*/0, /*aligns_corners=*/false, {1, 1},
      deformation.as_images(grad_images), grad_grid);
  builder.store(deformation.by_group(grad_x), grad_images);
  const Dims taps = deformation.part(grad_offsets, 0).shape();
  for (const int64_t coordinate : {0, 1}) {
    builder.store(deformation.part(grad_offsets, coordinate), Formula::kMul,
                  {builder.reshape(selected(grad_grid, 3, coordinate), taps),
                   builder.constant(deformation.slope(coordinate))});
  }
  const View products = builder.map(Formula::kMul, {gradient, deformation.samples(images, grid)});
  builder.store(deformation.part(grad_offsets, 2),
                builder.reshape(builder.sum(with_dim_moved(products, 2, 4)), taps));
}

}  // namespace foothill::aclop
