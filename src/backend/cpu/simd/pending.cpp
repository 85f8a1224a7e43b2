// Scaffolding: a family that is written replaces its definition at link time.
#include "backend/cpu/simd/target.h"

namespace foothill::cpu::FOOTHILL_TARGET {
[[gnu::weak]] void add_reduce_kernels(Kernels&) {}
[[gnu::weak]] void add_normalize_kernels(Kernels&) {}
[[gnu::weak]] void add_matmul_kernels(Kernels&) {}
[[gnu::weak]] void add_attention_kernels(Kernels&) {}
[[gnu::weak]] void add_window_kernels(Kernels&) {}
}  // namespace foothill::cpu::FOOTHILL_TARGET
