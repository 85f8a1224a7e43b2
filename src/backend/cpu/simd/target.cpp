#include "backend/cpu/simd/target.h"

namespace foothill::cpu::FOOTHILL_TARGET {

Kernels make_kernels() {
  Kernels kernels{};
  kernels.target = FOOTHILL_TARGET_NAME;
  add_map_kernels(kernels);
  add_convert_kernels(kernels);
  add_copy_kernels(kernels);
  add_random_kernels(kernels);
  add_slice_kernels(kernels);
  add_reduce_kernels(kernels);
  add_normalize_kernels(kernels);
  add_matmul_kernels(kernels);
  add_attention_kernels(kernels);
  add_window_kernels(kernels);
  return kernels;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
