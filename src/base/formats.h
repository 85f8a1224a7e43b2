// The NPU's private formats. They pad some dimensions to whole blocks, and store block by block.
#pragma once

#include "base/dtype.h"
#include "base/layout.h"

namespace foothill {

bool is_private_format(int format);

// How a tensor of some shape lies in a private format.
struct Blocking {
  Dims sizes;          // The tensor's, with dimensions added and merged as the format wants.
  Dims padded;         // Those, rounded up to whole blocks.
  size_t blocked_dim;  // This one is cut into blocks of `block` elements.
  int64_t block;
  Dims order;          // In which the dimensions are stored, once that one has become two.
  Dims storage_shape;  // As clients describe the storage.
};

// `block` is the last size of the storage, or 0 for the dtype's usual one. Throws `status` if the
// format cannot hold the tensor.
Blocking blocking_of(const char* name, int format, const Dims& shape, DType dtype, int64_t block,
                     int status);

}  // namespace foothill
