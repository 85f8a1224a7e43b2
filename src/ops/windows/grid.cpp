// Grids of points in an image, and the image's values at them.
#include "ops/common/pieces.h"
#include "ops/windows/planners.h"
#include "ops/windows/sliding.h"

namespace foothill::ops {
namespace {

template <class Mode>
Mode one_of_three(const char* argument, int64_t number) {
  if (number < 0 || number > 2) refuse("{} is {}; it must be 0, 1 or 2", argument, number);
  return static_cast<Mode>(number);
}

// `samples` is the output, or its gradient.
GridSampling checked_sampling(size_t rank, const Tensor& input, const Tensor& grid,
                              int64_t interpolation, int64_t padding, bool aligns_corners,
                              const Tensor& samples) {
  require_dtype(input, kFloats);
  require_dtype(grid, kFloats);
  require_same_dtype(samples, input);
  require_rank(input, rank + 2);
  require_rank(grid, rank + 2);
  Dims grid_shape{input.shape()[0]};
  Dims samples_shape{input.shape()[0], input.shape()[1]};
  for (size_t d = 0; d < rank; ++d) {
    if (input.shape()[d + 2] == 0) {
      refuse("input has shape {}; only its batch and channels may be empty",
             to_string(input.shape()));
    }
    grid_shape.push_back(grid.shape()[d + 1]);
    samples_shape.push_back(grid.shape()[d + 1]);
  }
  grid_shape.push_back(static_cast<int64_t>(rank));
  require_shape(grid, grid_shape, "input's batch, and the coordinates of each point");
  require_shape(samples, samples_shape, "input's batch and channels, and grid's points");
  const GridSampling how{
      one_of_three<GridSampling::Interpolation>("interpolationMode", interpolation),
      one_of_three<GridSampling::Padding>("paddingMode", padding), aligns_corners};
  if (rank == 3 && how.interpolation == GridSampling::Interpolation::kCubic) {
    refuse("interpolationMode is 2; in three dimensions it must be 0 or 1");
  }
  return how;
}

// With a depth of 1 at `dim`, if it has two spatial dimensions.
View in_3d(const View& view, size_t dim = 2) {
  return view.rank() == 4 ? unsqueezed(view, dim) : view;
}

// [coordinates and a 1, ...]: the centre of each element, with the last dimension's coordinate
// first.
View add_centres(PlanBuilder builder, DType dtype, const Dims& sizes, bool aligns_corners) {
  const size_t rank = sizes.size();
  Dims shape{static_cast<int64_t>(rank) + 1};
  shape.append(sizes);
  View centres = builder.empty(dtype, shape);
  for (size_t d = 0; d < rank; ++d) {
    const auto gaps = static_cast<double>(sizes[d] - 1);
    const double step = 2 / (aligns_corners && gaps > 0 ? gaps : gaps + 1);
    View line = builder.empty(dtype, {sizes[d]});
    builder.add(Iota{Scalar::of(-step * gaps / 2), Scalar::of(step)}, line);
    line.layout = {sizes, Dims(rank, 0)};
    line.layout.strides[d] = 1;
    builder.add(Copy{}, selected(centres, 0, static_cast<int64_t>(rank - 1 - d)), line);
  }
  builder.add(Copy{}, selected(centres, 0, shape[0] - 1),
              View::of_constant(Scalar::of(1).to(dtype), sizes));
  return centres;
}

}  // namespace

void plan_grid_sample(PlanBuilder builder, size_t rank, const Tensor& input, const Tensor& grid,
                      int64_t interpolation, int64_t padding, bool aligns_corners,
                      const Tensor& out) {
  const GridSampling how =
      checked_sampling(rank, input, grid, interpolation, padding, aligns_corners, out);
  builder.add(GridSample{how}, in_3d(out), in_3d(input), in_3d(grid, 1));
}

void plan_grid_sample_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                               const Tensor& input, const Tensor& grid, int64_t interpolation,
                               int64_t padding, bool aligns_corners, const Dims& mask,
                               const MaybeTensor& grad_input, const MaybeTensor& grad_grid) {
  require_flags(mask, 2);
  if (mask[0] != 0 && !grad_input) refuse_null("gradInputOutOptional");
  if (mask[1] != 0 && !grad_grid) refuse_null("gradGridOutOptional");
  const GridSampling how =
      checked_sampling(rank, input, grid, interpolation, padding, aligns_corners, gradient);
  if (mask[0] != 0 && grad_input) {
    require_like(*grad_input, input);
    builder.add(GridSampleGradient{how}, in_3d(*grad_input), in_3d(gradient), in_3d(grid, 1));
  }
  if (mask[1] != 0 && grad_grid) {
    require_like(*grad_grid, grid);
    builder.add(GridSampleGradient{how}, in_3d(*grad_grid, 1), in_3d(gradient), in_3d(grid, 1),
                in_3d(input));
  }
}

void plan_affine_grid(PlanBuilder builder, const Tensor& theta, const Dims& size,
                      bool aligns_corners, const Tensor& out) {
  require_same_dtype(out, theta);
  if (size.size() != 4 && size.size() != 5)
    refuse("size has {} values; it must have 4 or 5", size.size());
  const Dims sizes(std::span<const int64_t>(size).subspan(2));
  const int64_t rank = std::ssize(sizes);
  require_shape(theta, {size[0], rank, rank + 1}, "a matrix for each of size's images");
  Dims shape{size[0]};
  shape.append(sizes);
  shape.push_back(rank);
  require_shape(out, shape, "size without its channels, and then a point's coordinates");
  if (out.count() == 0) return;

  const DType dtype = computed(theta.dtype);
  const int64_t points = element_count(sizes);
  const View centres =
      reshaped(add_centres(builder, dtype, sizes, aligns_corners), {rank + 1, points}).value();
  builder.write_reshaped(out, {size[0], points, rank}, [&](const View& target) {
    builder.add(Matmul{dtype}, transposed(target, 1, 2), theta, unsqueezed(centres, 0, size[0]));
  });
}

}  // namespace foothill::ops
