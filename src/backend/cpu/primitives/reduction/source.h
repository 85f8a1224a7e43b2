// How the source of a reduction, a scan or a sort reaches the few dtypes that have kernels.
#pragma once

#include <optional>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"

namespace foothill::cpu {

// It holds every value of `dtype`, but for the upper half of u64's, which wrap.
constexpr DType kernel_dtype(DType dtype) {
  if (category(dtype) >= Category::kFloat) return computed(dtype);
  return size_of(dtype) < 4 || dtype == DType::kI32 ? DType::kI32 : DType::kI64;
}

// Calls visit(std::type_identity<T>) for one of the real types that kernel_dtype gives.
template <class Visit>
void visit_ordered(DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::kI32: return visit(std::type_identity<int32_t>());
    case DType::kI64: return visit(std::type_identity<int64_t>());
    case DType::kF32: return visit(std::type_identity<float>());
    default: return visit(std::type_identity<double>());
  }
}

// A source that is to be cast to `dtype`. Mostly the staging of its tiles as kernel_dtype(dtype)
// does that: integers that wrap at the end have wrapped all along. Otherwise this holds a copy.
class CastSource {
 public:
  CastSource(const Machine& machine, const Operand& source, DType dtype) : operand_(source) {
    const bool wraps = category(source.dtype) <= Category::kInteger && kIntegers.contains(dtype);
    const bool is_staged = dtype == kernel_dtype(dtype) && !kComplexTypes.contains(dtype);
    if (source.dtype == dtype || wraps || is_staged) return;
    layout_ = Layout::row_major(source.shape());
    operand_ = {copy_.emplace(source.count() * size_of(dtype)).data(), dtype, &layout_};
    copy_operand(machine, operand_, source);
  }

  const Operand& operand() const { return operand_; }

 private:
  Operand operand_;
  Layout layout_;
  std::optional<Scratch> copy_;
};

}  // namespace foothill::cpu
