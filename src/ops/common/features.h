// The last dimension of a tensor of heads.
#pragma once

#include "plan/views.h"

namespace foothill::ops {

inline View features(const View& view, int64_t start, int64_t count) {
  return sliced(view, view.rank() - 1, start, count);
}

inline Dims with_features(Dims shape, int64_t count) {
  shape.back() = count;
  return shape;
}

}  // namespace foothill::ops
