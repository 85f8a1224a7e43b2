#pragma once

#include <algorithm>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"

namespace foothill::cpu {

// The type in which floats of any mix are summed.
inline DType summing_dtype(Operands inputs) {
  const auto is_wide = [](const Operand& input) { return input && input.dtype == DType::kF64; };
  return std::any_of(inputs.begin(), inputs.end(), is_wide) ? DType::kF64 : DType::kF32;
}

// An operand itself, or row-major memory of another type to stand in for it.
class Substitute {
 public:
  Substitute(const Operand& original, DType dtype, bool has_layout)
      : original_(original),
        is_needed_(original.dtype != dtype || !has_layout),
        layout_(Layout::row_major(original.shape())),
        memory_(is_needed_ ? original.count() * size_of(dtype) : 0),
        operand_(is_needed_ ? Operand{memory_.data(), dtype, &layout_} : original) {}

  // One that is row-major in any case.
  Substitute(const Operand& original, DType dtype)
      : Substitute(original, dtype, original.layout->is_row_major()) {}

  const Operand& operand() const { return operand_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(operand_.data);
  }

  const Operand& loaded(const Machine& machine) const {
    if (is_needed_) copy_operand(machine, operand_, original_);
    return operand_;
  }

  void store(const Machine& machine) const {
    if (is_needed_) copy_operand(machine, original_, operand_);
  }

 private:
  Operand original_;
  bool is_needed_;
  Layout layout_;
  Scratch memory_;
  Operand operand_;
};

}  // namespace foothill::cpu
