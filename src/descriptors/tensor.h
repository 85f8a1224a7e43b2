#pragma once

#include <cstddef>
#include <cstdint>

#include "base/dtype.h"
#include "base/layout.h"
#include "base/shared.h"

namespace foothill {

struct TensorDescriptor {
  DType dtype;
  int format;  // An aclFormat.
  Layout layout;
  int64_t offset;
  Dims storage_shape;
  std::byte* data;

  // What the view spans, relative to `data`; empty if it has no elements.
  FOOTHILL_SHARED Range bytes() const;
};

// The arguments of aclCreateTensor.
struct TensorDescription {
  const int64_t* shape;
  uint64_t rank;
  int acl_type;
  const int64_t* strides;
  int64_t offset;
  int format;
  const int64_t* storage_shape;
  uint64_t storage_rank;
  void* data;
};

// Throws unless the description is of a tensor whose sizes and addresses cannot overflow.
TensorDescriptor describe_tensor(const TensorDescription& description);

}  // namespace foothill
