// The tensor descriptors and data buffers of the operator interface that came before aclnn.
#pragma once

#include "acl/acl.h"
#include "base/layout.h"

namespace foothill {

struct LegacyTensor {
  int dtype;
  int format;
  Dims shape;
  int stored_format = format;
  Dims stored_shape = shape;
};

struct DataBuffer {
  void* data;
  size_t size;
};

// Both throw unless the handle is live.
LegacyTensor& tensor_of(const aclTensorDesc* desc);
const DataBuffer& buffer_of(const aclDataBuffer* buffer);

}  // namespace foothill
