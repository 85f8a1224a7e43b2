// Each function queues one primitive's kernels. A bad index is skipped, and goes to machine.faults.
#pragma once

#include "backend/cuda/machine.h"
#include "plan/operand.h"

namespace foothill::cuda {

void run(const Machine& machine, const Map& map, Operands operands);
void run(const Machine& machine, const Copy& copy, Operands operands);
void run(const Machine& machine, const ScaleSlices& scale, Operands operands);
void run(const Machine& machine, const Gather& gather, Operands operands);
void run(const Machine& machine, const Scatter& scatter, Operands operands);
void run(const Machine& machine, const ScatterSlices& scatter, Operands operands);
void run(const Machine& machine, const Random& random, Operands operands);
void run(const Machine& machine, const Matmul& matmul, Operands operands);
void run(const Machine& machine, const Triangle& triangle, Operands operands);
void run(const Machine& machine, const Iota& iota, Operands operands);
void run(const Machine& machine, const Literal& literal, Operands operands);
void run(const Machine& machine, const Normalize& normalize, Operands operands);
void run(const Machine& machine, const Moments& moments, Operands operands);
void run(const Machine& machine, const NormGradient& gradient, Operands operands);
void run(const Machine& machine, const Reduce& reduce, Operands operands);
void run(const Machine& machine, const PairDistances& distances, Operands operands);
void run(const Machine& machine, const Scan& scan, Operands operands);
void run(const Machine& machine, const Sort& sort, Operands operands);
void run(const Machine& machine, const SortRows& sort, Operands operands);
void run(const Machine& machine, const Select& select, Operands operands);
void run(const Machine& machine, const TopKTopP& filter, Operands operands);
void run(const Machine& machine, const Search& search, Operands operands);
void run(const Machine& machine, const Histogram& histogram, Operands operands);
void run(const Machine& machine, const GatherSlices& gather, Operands operands);
void run(const Machine& machine, const ReduceSegments& reduce, Operands operands);
void run(const Machine& machine, const Compress& compress, Operands operands);
void run(const Machine& machine, const GroupedMatmul& matmul, Operands operands);
void run(const Machine& machine, const QuantizedMatmul& matmul, Operands operands);
void run(const Machine& machine, const Convolution& convolution, Operands operands);
void run(const Machine& machine, const WeightGradient& primitive, Operands operands);
void run(const Machine& machine, const Pool& pool, Operands operands);
void run(const Machine& machine, const OverlapAdd& overlap, Operands operands);
void run(const Machine& machine, const Resample& resample, Operands operands);
void run(const Machine& machine, const GridSample& primitive, Operands operands);
void run(const Machine& machine, const GridSampleGradient& gradient, Operands operands);
void run(const Machine& machine, const Attention& primitive, Operands operands);
void run(const Machine& machine, const AttentionGradient& gradient, Operands operands);
void run(const Machine& machine, const Rotate& rotate, Operands operands);
void run(const Machine& machine, const Ctc& ctc, Operands operands);
void run(const Machine& machine, const CtcGradient& gradient, Operands operands);

// A Matmul that does not go to cuBLAS. Its output is not empty.
void multiply_in_tiles(const Machine& machine, const Matmul& matmul, Operands operands);

// A Map whose formula has no kernels of its own.
void apply_any_formula(const Machine& machine, const Map& map, Operands operands);

// With a cast. Operands of one type that coincide need no work.
void copy_operand(const Machine& machine, const Operand& out, const Operand& in);

// The same in row-major order, for an output that overlaps itself.
void copy_in_order(const Machine& machine, const Operand& out, const Operand& in);

}  // namespace foothill::cuda
