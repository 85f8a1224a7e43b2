#include "backend/cpu/primitives/matmul/method.h"

#include <optional>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/matmul/byte_product.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

// With up to this many rows, packing b would cost more than it saves.
constexpr int64_t kMostRowsForDots = 18;
constexpr int64_t kMostRowsForScaledRows = 4;

// The sums of this many columns stay in the first-level cache.
constexpr int64_t kColumnsAtOnce = 2048;

// The kernel that reads b where it lies, if the product has one.
FewRowsKernel few_rows_kernel(const Kernels& kernels, DType sums, const Product& product) {
  const Block& b = product.b;
  if (computed(b.dtype) != sums || product.k == 0) return nullptr;
  if (b.row_stride == 1 && product.m <= kMostRowsForDots) {
    return kernels.matmul->dot_columns[ordinal(b.dtype)];
  }
  if (b.column_stride == 1 && product.m <= kMostRowsForScaledRows) {
    return kernels.matmul->add_scaled_rows[ordinal(b.dtype)];
  }
  return nullptr;
}

template <class T>
void add_bias(const Product& product) {
  for (int64_t row = 0; row < product.m; ++row) {
    T* sums = reinterpret_cast<T*>(product.out.at(row, 0).data);
    const T* bias = reinterpret_cast<const T*>(product.bias.at(row, 0).data);
    for (int64_t i = 0; i < product.n; ++i) sums[i] += bias[i * product.bias.column_stride];
  }
}

}  // namespace

ProductMethod::ProductMethod(const Kernels& kernels, DType dtype, const Product& model)
    : kernels_(kernels),
      sums_(kIntegers.contains(dtype) ? DType::kI64 : computed(dtype)),
      has_bytes_(dtype == DType::kI32 && model.a.dtype == DType::kI8 &&
                 model.b.dtype == DType::kI8),
      turns_(model.n < model.m),
      few_rows_(few_rows_kernel(kernels, sums_, turned(model))) {
  if (few_rows_ != nullptr) return;
  turns_ = !turns_;
  few_rows_ = few_rows_kernel(kernels, sums_, turned(model));
}

void ProductMethod::apply(const Product& product, const Machine* machine) const {
  if (has_bytes_) {
    return multiply_bytes(
        machine != nullptr ? *machine : Machine{kernels_, ThreadPool::without_helpers()}, product);
  }
  if (few_rows_ != nullptr) return apply_to_few_rows(turned(product), machine);
  if (machine != nullptr) return multiply(*machine, sums_, product);
  multiply_serially(kernels_, sums_, product);
}

void ProductMethod::apply_to_few_rows(Product product, const Machine* machine) const {
  std::optional<Scratch> rows;
  if (!is_ready(product.a, product.k)) {
    const Block dense{rows.emplace(product.m * product.k * size_of(sums_)).data(), sums_, product.k,
                      1};
    copy_block(kernels_, dense, product.a, {product.m, product.k});
    product.a = dense;
  }
  if (machine == nullptr) return multiply_columns(product);
  share_columns(machine->pool, product, [&](Range columns) {
    multiply_columns(product.columns(columns.begin, columns.end));
  });
}

void ProductMethod::multiply_columns(const Product& product) const {
  const bool is_direct = is_ready(product.out, product.n);
  const Scratch sums(is_direct ? 0 : product.m * kColumnsAtOnce * size_of(sums_));
  for (int64_t column = 0; column < product.n; column += kColumnsAtOnce) {
    Product part = product.columns(column, std::min(column + kColumnsAtOnce, product.n));
    const Block out = part.out;
    if (!is_direct) part.out = {sums.data(), sums_, part.n, 1};
    few_rows_(part);
    if (part.bias.data != nullptr)
      (sums_ == DType::kF32 ? add_bias<float> : add_bias<double>)(part);
    if (!is_direct) copy_block(kernels_, out, part.out, {part.m, part.n});
  }
}

}  // namespace foothill::cpu
