#include "backend/cuda/temporary.h"

#include <algorithm>

#include "backend/cuda/kernels/primitives.h"

namespace foothill::cuda {
namespace {

bool holds_every_value(DType to, DType from) {
  if (to == from || from == DType::kBool) return true;
  const bool is_unsigned = to == DType::kU8 || kWideUnsigned.contains(to);
  return size_of(to) > size_of(from) && can_cast(from, to) && !is_unsigned &&
         category(to) != Category::kComplex;
}

}  // namespace

Temporary::Temporary(const Machine& machine, const Operand& source, DType dtype)
    : Temporary(machine, source.shape(), dtype) {
  copy_operand(machine, operand(), source);
}

CastSource::CastSource(const Machine& machine, const Operand& source, DType dtype)
    : operand_(source) {
  if (holds_every_value(dtype, source.dtype)) return;
  Layout distinct = *source.layout;
  for (size_t d = 0; d < source.rank(); ++d) {
    if (source.stride(d) == 0) distinct.shape[d] = std::min<int64_t>(distinct.shape[d], 1);
  }
  copy_.emplace(machine, Operand{source.data, source.dtype, &distinct}, dtype);
  repeated_ = *copy_->operand().layout;
  repeated_.broadcast_to(source.shape());
  operand_ = copy_->seen_as(repeated_);
}

void fill_operand(const Machine& machine, const Operand& out, double value) {
  if (!out) return;
  const Layout repeated{out.shape(), Dims(out.rank(), 0)};
  copy_operand(machine, out, {reinterpret_cast<std::byte*>(&value), DType::kF64, &repeated, true});
}

DType summing_dtype(Operands operands) {
  const auto is_wide = [](const Operand& each) { return each && each.dtype == DType::kF64; };
  return std::ranges::any_of(operands, is_wide) ? DType::kF64 : DType::kF32;
}

}  // namespace foothill::cuda
