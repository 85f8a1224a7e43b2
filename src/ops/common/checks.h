// The rules that operators share. Each refusal names the argument, what it is, and what would do.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "aclnn/acl_meta.h"
#include "base/error.h"
#include "ops/common/plan_builder.h"

namespace foothill::ops {

// An argument with its name. A scalar arrives as a 0-dim constant.
struct Tensor : View {
  Tensor(const char* argument, DType type, uint32_t position, int64_t start, const Layout& elements)
      : View{Storage::kArgument, type, position, start, elements, {}}, name(argument) {}
  Tensor(const char* argument, const Scalar& value)
      : View{Storage::kConstant, value.dtype(), 0, 0, {}, value}, name(argument) {}

  const char* name;

  bool is_scalar() const { return storage == Storage::kConstant; }
};

using MaybeTensor = std::optional<Tensor>;
using Tensors = std::vector<Tensor>;
using MaybeTensors = std::optional<Tensors>;

// An output whose size along `dim` depends on the data. Its shape is the largest possible, and the
// plan stores the real size in `size`.
struct DynamicTensor : Tensor {
  std::shared_ptr<std::atomic<int64_t>> size;
  size_t dim = 0;
};

// `elements` under the name of `argument`, which is what error messages then show.
inline Tensor with_view(Tensor argument, const View& elements) {
  static_cast<View&>(argument) = elements;
  return argument;
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<const Args&...> format, const Args&... args) {
  fail<Args...>(ACLNN_ERR_PARAM_INVALID, format, args...);
}

[[noreturn]] void refuse_null(const char* name);
[[noreturn]] void refuse_dtype(const Tensor& tensor, DTypeSet accepted);

inline void require_dtype(const Tensor& tensor, DTypeSet accepted) {
  if (!accepted.contains(tensor.dtype)) refuse_dtype(tensor, accepted);
}
void require_same_dtype(const Tensor& tensor, const Tensor& model);

void require_rank(const Tensor& tensor, size_t lowest, size_t highest);
inline void require_rank(const Tensor& tensor, size_t rank) { require_rank(tensor, rank, rank); }

// `out` as a view of `shape`, from which its own may differ in dimensions of size 1.
View reshaped_output(const Tensor& out, const Dims& shape, const char* origin);

// `tensor` repeated to fill `shape`.
View broadcast_input(const Tensor& tensor, const Dims& shape, const char* origin);

// `origin` says where the shape comes from: "self's shape".
void require_shape(const Tensor& tensor, const Dims& shape, const char* origin);
void require_same_shape(const Tensor& tensor, const Tensor& model);
void require_broadcast_shape(const Tensor& out, const Tensor& a, const Tensor& b);

// Requires the model's dtype and shape.
void require_like(const Tensor& tensor, const Tensor& model);
void require_floats(const Tensor& tensor, const Dims& shape, const char* origin);

// Refuses an `out` whose dtype is of a lower category than the result's.
void require_castable(DType result, const Tensor& out);

// The type that two operands are computed in. One may be a scalar.
DType promoted_dtype(const Tensor& a, const Tensor& b);

// Counts a negative `dim` from the end.
size_t wrap_dim(int64_t dim, const Tensor& tensor);

// Whether the shape has more than kMaxSpanBytes elements, which a stride of 0 makes possible.
bool exceeds_span(const Dims& shape);

// A number as an operand.
template <class Number>
View constant(Number value, const Dims& shape = {}) {
  return View::of_constant(Scalar::of(value), shape);
}

inline View filled(int64_t value, const Dims& shape, DType dtype = DType::kI64) {
  return View::of_constant(Scalar::of(value).to(dtype), shape);
}

// That `out` can take self's elements as they are.
inline void require_movable(const Tensor& self, const Tensor& out) {
  require_dtype(self, kElementTypes);
  require_same_dtype(out, self);
}

// A scalar as one of self's elements.
inline Scalar fill_value(const Tensor& value, const Tensor& self) {
  if (!value.constant.fits(self.dtype)) {
    refuse("{} is {}; it must be within the range of {}'s dtype, {}", value.name,
           to_string(value.constant), self.name, name(self.dtype));
  }
  return value.constant.to(self.dtype);
}

// The product of two sizes, of which `argument` is to blame if no tensor can be that large.
inline int64_t size_product(int64_t a, int64_t b, const char* argument) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > kMaxSpanBytes) {
    refuse("{} asks for a size of {} * {}; it must be at most 2^56", argument, a, b);
  }
  return product;
}

// A 0-dim tensor has the dimension 0, or -1, as in PyTorch.
inline Tensor at_least_1d(Tensor tensor) {
  if (tensor.rank() == 0) tensor.layout = {{1}, {0}};
  return tensor;
}

// The number of elements of a shape that no tensor vouches for.
int64_t checked_count(const Dims& shape, const char* argument);

// Requires that `outputMask` has a flag for each gradient.
void require_flags(const Dims& mask, size_t count);

// The value of a scalar of any real type.
double real_value(const Tensor& scalar);

}  // namespace foothill::ops
