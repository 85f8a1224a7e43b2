// Adding to, or multiplying, 16-bit floats: an element is combined in f32 and rounded once.
#pragma once

#include "backend/cpu/primitives/scatter_kernels.h"

namespace foothill::cpu {

// The target is 16-bit, and the updates are too or are f32. These two need memory only in
// proportion to the updates, and return whether every index was valid.
bool accumulate_elements(math::Combine combine, const ScatterBlock& block);

// For a block whose rows each have one index.
bool accumulate_rows(const Kernels& kernels, math::Combine combine, const ScatterBlock& block);

// Runs an f32 kernel on an f32 target with 16-bit updates, widening them a tile at a time.
bool scatter_widening(const Kernels& kernels, ScatterKernel kernel, const ScatterBlock& block);

// Rounds `sums` into `out`, but leaves its NaNs: widening has quietened those that no index named.
void store_keeping_nans(const Block& out, const Block& sums, BlockShape shape);

}  // namespace foothill::cpu
