#include "descriptors/tensor.h"

#include <algorithm>

#include "aclnn/acl_meta.h"
#include "base/boundary.h"

namespace foothill {
namespace {

Dims read_dims(const char* argument, const int64_t* values, uint64_t count) {
  if (count > kMaxRank) {
    fail(ACLNN_ERR_PARAM_INVALID, "{} has {} dimensions, beyond the limit of {}", argument, count,
         kMaxRank);
  }
  if (count > 0) required(argument, values, ACLNN_ERR_PARAM_NULLPTR);
  return Dims(std::span(values, count));
}

// Sizes of 0 count as 1, since row-major strides have to exist for an empty tensor too.
void check_shape(const Dims& shape, int64_t element_size) {
  int64_t bytes = element_size;
  for (const int64_t size : shape) {
    if (size < 0) {
      fail(ACLNN_ERR_PARAM_INVALID, "viewDims is {}; no size may be negative", to_string(shape));
    }
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes) ||
        bytes > kMaxSpanBytes) {
      fail(ACLNN_ERR_PARAM_INVALID, "viewDims is {}, which overflows the limit of {} bytes",
           to_string(shape), kMaxSpanBytes);
    }
  }
}

uint64_t magnitude(int64_t value) {
  return value < 0 ? -static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

void check_reach(const Layout& layout, int64_t offset, int64_t element_size) {
  if (layout.count() == 0) return;
  uint64_t reach = magnitude(offset);
  bool overflows = false;
  for (size_t d = 0; d < layout.rank(); ++d) {
    uint64_t step = 0;
    overflows = overflows ||
                __builtin_mul_overflow(layout.shape[d] - 1, magnitude(layout.strides[d]), &step) ||
                __builtin_add_overflow(reach, step, &reach);
  }
  if (overflows || __builtin_mul_overflow(reach, element_size, &reach) || reach > kMaxSpanBytes) {
    fail(ACLNN_ERR_PARAM_INVALID,
         "stride {} and offset {} with viewDims {} overflow the limit of {} bytes; they count "
         "elements",
         to_string(layout.strides), offset, to_string(layout.shape), kMaxSpanBytes);
  }
}

}  // namespace

Range TensorDescriptor::bytes() const {
  const Range reach = layout.reach();
  if (reach.empty()) return {};
  return {(offset + reach.begin) * size_of(dtype), (offset + reach.end) * size_of(dtype)};
}

TensorDescriptor describe_tensor(const TensorDescription& description) {
  const std::optional<DType> dtype = from_acl(description.acl_type);
  if (!dtype) {
    fail(ACLNN_ERR_PARAM_INVALID, "dataType is {}; pass an aclDataType such as ACL_FLOAT",
         description.acl_type);
  }
  const int64_t element_size = std::max<int64_t>(size_of(*dtype), 1);
  TensorDescriptor tensor{
      *dtype,
      description.format,
      {read_dims("viewDims", description.shape, description.rank), {}},
      description.offset,
      // Clients fill this in loosely, and nothing depends on it but the format's check.
      read_dims("storageDims", description.storage_shape,
                description.storage_shape != nullptr ? description.storage_rank : 0),
      static_cast<std::byte*>(description.data)};
  Layout& layout = tensor.layout;
  check_shape(layout.shape, element_size);
  layout.strides = description.strides != nullptr
                       ? read_dims("stride", description.strides, description.rank)
                       : Layout::row_major(layout.shape).strides;
  check_reach(layout, tensor.offset, element_size);
  return tensor;
}

}  // namespace foothill
