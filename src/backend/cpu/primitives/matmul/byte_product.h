#pragma once

#include "backend/cpu/primitives/matmul/gemm.h"

namespace foothill::cpu {

// A product of two int8 matrices of any strides, whose sums wrap around in 32 bits.
void multiply_bytes(const Machine& machine, const Product& product);

}  // namespace foothill::cpu
