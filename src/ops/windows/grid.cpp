// Grids of points in an image, and the image's values at them.
#include "aclnnop/aclnn_affine_grid.h"
#include "aclnnop/aclnn_grid_sampler2d.h"
#include "ops/common/assembly.h"
#include "ops/common/operator.h"
#include "ops/windows/sliding.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

template <class Mode>
Mode one_of_three(const char* argument, int64_t number) {
  if (number < 0 || number > 2) refuse("{} is {}; it must be 0, 1 or 2", argument, number);
  return static_cast<Mode>(number);
}

void sample(Plan& plan, const Tensor& input, const Tensor& grid, int64_t interpolation,
            int64_t padding, bool aligns_corners, const Tensor& out) {
  require_dtype(input, kFloats);
  require_dtype(grid, kFloats);
  require_same_dtype(out, input);
  require_rank(input, 4);
  require_rank(grid, 4);
  const Dims& shape = input.shape();
  const Dims& points = grid.shape();
  if (shape[2] == 0 || shape[3] == 0)
    refuse("input has shape {}; only its batch and channels may be empty", to_string(shape));
  require_shape(grid, {shape[0], points[1], points[2], 2},
                "input's batch, and two coordinates for each point");
  require_shape(out, {shape[0], shape[1], points[1], points[2]},
                "input's batch and channels, and grid's points");
  plan.add(GridSample{one_of_three<GridSample::Interpolation>("interpolationMode", interpolation),
                      one_of_three<GridSample::Padding>("paddingMode", padding), aligns_corners},
           out, input, grid);
}

// [coordinates and a 1, ...]: the centre of each element, with the last dimension's coordinate
// first.
View add_centres(Plan& plan, DType dtype, const Dims& sizes, bool aligns_corners) {
  const size_t rank = sizes.size();
  Dims shape{static_cast<int64_t>(rank) + 1};
  shape.append(sizes);
  View centres = plan.temporary(dtype, shape);
  for (size_t d = 0; d < rank; ++d) {
    const auto gaps = static_cast<double>(sizes[d] - 1);
    const double step = 2 / (aligns_corners && gaps > 0 ? gaps : gaps + 1);
    View line = plan.temporary(dtype, {sizes[d]});
    plan.add(Iota{Scalar::of(-step * gaps / 2), Scalar::of(step)}, line);
    line.layout = {sizes, Dims(rank, 0)};
    line.layout.strides[d] = 1;
    plan.add(Copy{}, selected(centres, 0, static_cast<int64_t>(rank - 1 - d)), line);
  }
  plan.add(Copy{}, selected(centres, 0, shape[0] - 1),
           View::of_constant(Scalar::of(1).to(dtype), sizes));
  return centres;
}

void affine_grid(Plan& plan, const Tensor& theta, const Dims& size, bool aligns_corners,
                 const Tensor& out) {
  require_dtype(theta, kFloats);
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
      reshaped(add_centres(plan, dtype, sizes, aligns_corners), {rank + 1, points}).value();
  write_in_shape(plan, out, {size[0], points, rank}, [&](const View& target) {
    plan.add(Matmul{dtype}, transposed(target, 1, 2), theta, unsqueezed(centres, 0, size[0]));
  });
}

}  // namespace

aclnnStatus aclnnGridSampler2DGetWorkspaceSize(const aclTensor* input, const aclTensor* grid,
                                               int64_t interpolationMode, int64_t paddingMode,
                                               bool alignCorners, aclTensor* out,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnGridSampler2D", sample, {workspaceSize, executor}, In{"input", input},
                 In{"grid", grid}, interpolationMode, paddingMode, alignCorners, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGridSampler2D)

aclnnStatus aclnnAffineGridGetWorkspaceSize(const aclTensor* theta, const aclIntArray* size,
                                            bool alignCorners, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAffineGrid", affine_grid, {workspaceSize, executor}, In{"theta", theta},
                 IntsIn{"size", size}, alignCorners, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAffineGrid)
