#pragma once

#include "backend/cpu/tables/matmul.h"

namespace foothill::cpu::FOOTHILL_TARGET {

void add_panel_kernels(MatmulKernels& kernels);
void add_float_kernels(MatmulKernels& kernels);
void add_byte_kernels(MatmulKernels& kernels);
void add_integer_kernels(MatmulKernels& kernels);

}  // namespace foothill::cpu::FOOTHILL_TARGET
