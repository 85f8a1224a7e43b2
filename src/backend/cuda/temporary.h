// Operands that a primitive makes for itself, in scratch memory.
#pragma once

#include <optional>

#include "backend/cuda/machine.h"
#include "plan/operand.h"

namespace foothill::cuda {

// Row-major, and not cleared.
class Temporary {
 public:
  Temporary(const Machine& machine, const Dims& shape, DType dtype)
      : layout_(Layout::row_major(shape)),
        memory_(machine, layout_.count() * size_of(dtype)),
        dtype_(dtype) {}

  // With a copy of the source.
  Temporary(const Machine& machine, const Operand& source, DType dtype);

  Operand operand() const { return seen_as(layout_); }
  Operand seen_as(const Layout& layout) const { return {memory_.data(), dtype_, &layout}; }
  template <class T>
  T* as() const {
    return memory_.as<T>();
  }

 private:
  Layout layout_;
  Scratch memory_;
  DType dtype_;
};

// A source whose elements a kernel is to take for `dtype`'s: the source itself if that changes no
// value, and else a copy.
class CastSource {
 public:
  CastSource(const Machine& machine, const Operand& source, DType dtype);

  const Operand& operand() const { return operand_; }

 private:
  Operand operand_;
  Layout repeated_;
  std::optional<Temporary> copy_;
};

// Does nothing for an operand that is absent.
void fill_operand(const Machine& machine, const Operand& out, double value);

// The type in which floats of any mix are summed.
DType summing_dtype(Operands operands);

}  // namespace foothill::cuda
