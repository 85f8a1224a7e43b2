// Sampling at a grid's points, put together from small steps. Unlike the primitive GridSample, this
// serves any number of dimensions, and gradients.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// source [N, C, sizes...], grid [N, points..., a coordinate for each of the sizes], and
// out [N, C, points...].
void add_sampling(Plan& plan, const GridSample& how, const View& source, const View& grid,
                  const View& out);

// `gradient` has the shape of out. A gradient that is not wanted is null.
void add_sampling_gradients(Plan& plan, const GridSample& how, const View& source, const View& grid,
                            const View& gradient, const View* grad_source, const View* grad_grid);

}  // namespace foothill::ops
