#include "ops/common/checks.h"

#include <algorithm>
#include <string>

namespace foothill::ops {

void refuse_null(const char* name) {
  fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null; it is required", name);
}

void refuse_dtype(const Tensor& tensor, DTypeSet accepted) {
  fail({Misuse::Kind::kBadDType, tensor.name, static_cast<int64_t>(tensor.dtype)},
       ACLNN_ERR_PARAM_INVALID, "{} has dtype {}; it must be {}", tensor.name, name(tensor.dtype),
       to_string(accepted));
}

void require_same_dtype(const Tensor& tensor, const Tensor& model) {
  if (tensor.dtype != model.dtype) {
    refuse("{} has dtype {}; it must have {}'s, {}", tensor.name, name(tensor.dtype), model.name,
           name(model.dtype));
  }
}

void require_shape(const Tensor& tensor, const Dims& shape, const char* origin) {
  if (tensor.shape() != shape) {
    refuse("{} has shape {}; it must have {}, {}", tensor.name, to_string(tensor.shape()), origin,
           to_string(shape));
  }
}

void require_rank(const Tensor& tensor, size_t lowest, size_t highest) {
  if (tensor.rank() >= lowest && tensor.rank() <= highest) return;
  refuse("{} has rank {} (shape {}); it must have rank {}", tensor.name, tensor.rank(),
         to_string(tensor.shape()),
         lowest == highest ? std::to_string(lowest) : fmt::format("{} to {}", lowest, highest));
}

View reshaped_output(const Tensor& out, const Dims& shape, const char* origin) {
  if (squeezed(out).shape() != squeezed(View::of_constant({}, shape)).shape()) {
    require_shape(out, shape, origin);
  }
  View result = squeezed(out);
  for (size_t d = 0; d < shape.size(); ++d) {
    if (shape[d] == 1) result = unsqueezed(result, d);
  }
  return result;
}

View broadcast_input(const Tensor& tensor, const Dims& shape, const char* origin) {
  if (broadcast_shapes(tensor.shape(), shape) != shape) {
    refuse("{} has shape {}; it must broadcast to {}, {}", tensor.name, to_string(tensor.shape()),
           origin, to_string(shape));
  }
  return broadcast(tensor, shape);
}

void require_same_shape(const Tensor& tensor, const Tensor& model) {
  if (tensor.shape() != model.shape()) {
    require_shape(tensor, model.shape(), (std::string(model.name) + "'s").c_str());
  }
}

void require_like(const Tensor& tensor, const Tensor& model) {
  require_same_dtype(tensor, model);
  require_same_shape(tensor, model);
}

void require_floats(const Tensor& tensor, const Dims& shape, const char* origin) {
  require_dtype(tensor, kFloats);
  require_shape(tensor, shape, origin);
}

void require_castable(DType result, const Tensor& out) {
  require_dtype(out, kElementTypes);
  if (!can_cast(result, out.dtype)) {
    refuse(
        "{} has dtype {}, to which the {} result cannot be cast; it must be of the same or a "
        "higher category (bool < integer < float < complex)",
        out.name, name(out.dtype), name(result));
  }
}

DType promoted_dtype(const Tensor& a, const Tensor& b) {
  require_dtype(a, kElementTypes);
  require_dtype(b, kElementTypes);
  if (a.is_scalar()) return promote_with_scalar(b.dtype, a.dtype);
  if (b.is_scalar()) return promote_with_scalar(a.dtype, b.dtype);
  const std::optional<DType> promoted = promote(a.dtype, b.dtype);
  if (!promoted) {
    refuse(
        "{} ({}) and {} ({}) have no common dtype; uint16, uint32 and uint64 promote only with "
        "floats",
        a.name, name(a.dtype), b.name, name(b.dtype));
  }
  return *promoted;
}

void require_broadcast_shape(const Tensor& out, const Tensor& a, const Tensor& b) {
  if (out.shape() == a.shape() && (b.rank() == 0 || b.shape() == a.shape())) return;
  const std::optional<Dims> shape = broadcast_shapes(a.shape(), b.shape());
  if (!shape) {
    refuse(
        "{} has shape {} and {} has shape {}, which do not broadcast; counted from the end, sizes "
        "must be equal or 1",
        a.name, to_string(a.shape()), b.name, to_string(b.shape()));
  }
  require_shape(out, *shape, "the operands' broadcast shape");
}

size_t wrap_dim(int64_t dim, const Tensor& tensor) {
  const auto rank = static_cast<int64_t>(tensor.rank());
  if (dim < -rank || dim >= rank) {
    refuse("dim is {}; for {} of rank {} it must be in [{}, {})", dim, tensor.name, rank, -rank,
           rank);
  }
  return dim < 0 ? dim + rank : dim;
}

bool exceeds_span(const Dims& shape) {
  double count = 1;
  for (const int64_t size : shape) count *= static_cast<double>(std::max<int64_t>(size, 1));
  return count > static_cast<double>(kMaxSpanBytes);
}

int64_t checked_count(const Dims& shape, const char* argument) {
  int64_t bound = 1;
  for (const int64_t size : shape) {
    bound = size_product(bound, std::max<int64_t>(size, 1), argument);
  }
  return element_count(shape);
}

void require_flags(const Dims& mask, size_t count) {
  if (mask.size() != count) refuse("outputMask has {} flags; it must have {}", mask.size(), count);
}

double real_value(const Tensor& scalar) {
  require_dtype(scalar, kRealTypes);
  return scalar.constant.as<double>();
}

}  // namespace foothill::ops
