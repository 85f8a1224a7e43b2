// Loop nests over some of the dimensions of a step's operands.
#pragma once

#include <initializer_list>

#include "base/axes.h"
#include "plan/operand.h"

namespace foothill::cuda {

enum class Order : uint8_t { kRowMajor, kOfMemory };

// None for an operand that is absent.
inline Dims strides_of(const Operand& operand) { return operand ? *operand.strides() : Dims(); }

// Over dimensions [begin, end) of `shape`, merged. An operand repeats along those that it has no
// stride for. The order of memory is the first operand's.
Axes nest_over(const Dims& shape, size_t begin, size_t end, Order order,
               std::initializer_list<Dims> strides);

inline Axes nest_over(const Dims& shape, Order order, std::initializer_list<Dims> strides) {
  return nest_over(shape, 0, shape.size(), order, strides);
}

}  // namespace foothill::cuda
