// This folder is compiled once for each instruction set, into namespace cpu::FOOTHILL_TARGET.
// Nothing in it may run before the CPU has been checked, so it has no dynamic initialisers.
#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu::FOOTHILL_TARGET {

void add_map_kernels(Kernels& kernels);
void add_convert_kernels(Kernels& kernels);
void add_copy_kernels(Kernels& kernels);
void add_random_kernels(Kernels& kernels);
void add_slice_kernels(Kernels& kernels);
void add_reduce_kernels(Kernels& kernels);
void add_normalize_kernels(Kernels& kernels);
void add_matmul_kernels(Kernels& kernels);
void add_attention_kernels(Kernels& kernels);
void add_window_kernels(Kernels& kernels);

Kernels make_kernels();

}  // namespace foothill::cpu::FOOTHILL_TARGET
