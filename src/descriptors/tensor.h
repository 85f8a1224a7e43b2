#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/dtype.h"
#include "base/layout.h"

namespace foothill {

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

struct TensorDescriptor {
  // Throws unless the description is of a tensor whose sizes and addresses cannot overflow.
  explicit TensorDescriptor(const TensorDescription& description);

  DType dtype;
  int format;  // An aclFormat.
  Layout layout;
  int64_t offset;
  Dims storage_shape;
  std::byte* data;
  bool is_blocked = false;  // It has a private format, and then `bytes` is the whole storage.
  Range bytes;              // What the view spans, relative to `data`; empty if it has no elements.

  // Of an output whose size along one dimension depends on the data. It is negative until the
  // operator has run.
  struct DynamicSize {
    size_t dim;
    std::shared_ptr<std::atomic<int64_t>> size;
  };
  DynamicSize dynamic{};
};

}  // namespace foothill
