#include "descriptors/tensor.h"

#include <algorithm>

#include "aclnn/acl_meta.h"
#include "base/boundary.h"
#include "base/formats.h"

namespace foothill {
namespace {

DType read_dtype(int acl_type) {
  const std::optional<DType> dtype = from_acl(acl_type);
  if (!dtype) {
    fail(ACLNN_ERR_PARAM_INVALID, "dataType is {}; pass an aclDataType such as ACL_FLOAT",
         acl_type);
  }
  return *dtype;
}

inline void read_dims(Dims& dims, const char* argument, const int64_t* values, uint64_t count) {
  if (count > kMaxRank) {
    fail(ACLNN_ERR_PARAM_INVALID, "{} has {} dimensions, beyond the limit of {}", argument, count,
         kMaxRank);
  }
  if (count > 0) required(argument, values, ACLNN_ERR_PARAM_NULLPTR);
  dims.append({values, count});
}

// Sizes of 0 count as 1, since row-major strides have to exist for an empty tensor too.
void check_shape(const char* name, const Dims& shape, int64_t element_size) {
  int64_t bytes = element_size;
  for (const int64_t size : shape) {
    if (size < 0) {
      fail(ACLNN_ERR_PARAM_INVALID, "{} is {}; no size may be negative", name, to_string(shape));
    }
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes) ||
        bytes > kMaxSpanBytes) {
      fail(ACLNN_ERR_PARAM_INVALID, "{} is {}, which overflows the limit of {} bytes", name,
           to_string(shape), kMaxSpanBytes);
    }
  }
}

Range span_in_bytes(const Layout& layout, int64_t offset, int64_t element_size) {
  if (layout.count() == 0) return {};
  int64_t lowest = offset;
  int64_t highest = offset;
  bool overflows = false;
  for (size_t d = 0; d < layout.rank(); ++d) {
    int64_t step = 0;
    overflows |= __builtin_mul_overflow(layout.shape[d] - 1, layout.strides[d], &step);
    overflows |= step < 0 ? __builtin_add_overflow(lowest, step, &lowest)
                          : __builtin_add_overflow(highest, step, &highest);
  }
  overflows |= __builtin_mul_overflow(lowest, element_size, &lowest);
  overflows |= __builtin_mul_overflow(highest, element_size, &highest);
  if (overflows || lowest < -kMaxSpanBytes || highest > kMaxSpanBytes) {
    fail(ACLNN_ERR_PARAM_INVALID,
         "stride {} and offset {} with viewDims {} overflow the limit of {} bytes; they count "
         "elements",
         to_string(layout.strides), offset, to_string(layout.shape), kMaxSpanBytes);
  }
  return {lowest, highest + element_size};
}

}  // namespace

TensorDescriptor::TensorDescriptor(const TensorDescription& description)
    : dtype(read_dtype(description.acl_type)),
      format(description.format),
      offset(description.offset),
      data(static_cast<std::byte*>(description.data)) {
  const int64_t element_size = std::max<int64_t>(size_of(dtype), 1);
  read_dims(layout.shape, "viewDims", description.shape, description.rank);
  check_shape("viewDims", layout.shape, element_size);
  if (description.strides != nullptr) {
    read_dims(layout.strides, "stride", description.strides, description.rank);
  } else {
    layout = Layout::row_major(layout.shape);
  }
  bytes = span_in_bytes(layout, offset, element_size);
  // Its strides and offset count halves of bytes.
  if (dtype == DType::kI4) bytes = {bytes.begin >> 1, (bytes.end + 1) >> 1};
  // Clients fill this in loosely, and only the private formats depend on it.
  if (description.storage_shape != nullptr) {
    read_dims(storage_shape, "storageDims", description.storage_shape, description.storage_rank);
  }
  // ggml gives FRACTAL_NZ and a flat storage to weights that aclnnTransMatmulWeight left alone.
  is_blocked = storage_shape.size() > 1 && is_private_format(format);
  if (is_blocked) {
    check_shape("storageDims", storage_shape, element_size);
    bytes = {0, element_count(storage_shape) * element_size};
  }
}

}  // namespace foothill
