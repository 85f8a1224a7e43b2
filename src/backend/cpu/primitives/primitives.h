// The CPU's form of each primitive in plan/primitives.h.
#pragma once

#include <span>

#include "backend/cpu/machine.h"
#include "plan/primitives.h"

namespace foothill::cpu {

// A bad index is skipped. The caller finds out which it was.
enum class Outcome : uint8_t { kDone, kBadIndex };

Outcome run(const Machine& machine, const Map& map, Operands operands);
Outcome run(const Machine& machine, const FusedMap& fused, Operands operands);
Outcome run(const Machine& machine, const Copy& copy, Operands operands);
Outcome run(const Machine& machine, const Concatenate& concatenate, Operands operands);
Outcome run(const Machine& machine, const Triangle& triangle, Operands operands);
Outcome run(const Machine& machine, const Iota& iota, Operands operands);
Outcome run(const Machine& machine, const Literal& literal, Operands operands);
Outcome run(const Machine& machine, const Random& random, Operands operands);
Outcome run(const Machine& machine, const ScaleSlices& scale, Operands operands);
Outcome run(const Machine& machine, const Normalize& normalize, Operands operands);
Outcome run(const Machine& machine, const Moments& moments, Operands operands);
Outcome run(const Machine& machine, const NormGradient& gradient, Operands operands);
Outcome run(const Machine& machine, const Reduce& reduce, Operands operands);
Outcome run(const Machine& machine, const PairDistances& distances, Operands operands);
Outcome run(const Machine& machine, const Scan& scan, Operands operands);
Outcome run(const Machine& machine, const Sort& sort, Operands operands);
Outcome run(const Machine& machine, const SortRows& sort, Operands operands);
Outcome run(const Machine& machine, const Select& select, Operands operands);
Outcome run(const Machine& machine, const TopKTopP& filter, Operands operands);
Outcome run(const Machine& machine, const Search& search, Operands operands);
Outcome run(const Machine& machine, const Histogram& histogram, Operands operands);
Outcome run(const Machine& machine, const Gather& gather, Operands operands);
Outcome run(const Machine& machine, const GatherSlices& gather, Operands operands);
Outcome run(const Machine& machine, const ReduceSegments& reduce, Operands operands);
Outcome run(const Machine& machine, const Compress& compress, Operands operands);
Outcome run(const Machine& machine, const Scatter& scatter, Operands operands);
Outcome run(const Machine& machine, const ScatterSlices& scatter, Operands operands);
Outcome run(const Machine& machine, const Matmul& matmul, Operands operands);
Outcome run(const Machine& machine, const GroupedMatmul& matmul, Operands operands);
Outcome run(const Machine& machine, const QuantizedMatmul& matmul, Operands operands);
Outcome run(const Machine& machine, const SolveTriangular& solve, Operands operands);
Outcome run(const Machine& machine, const Svd& svd, Operands operands);
Outcome run(const Machine& machine, const Qr& qr, Operands operands);
Outcome run(const Machine& machine, const Cholesky& cholesky, Operands operands);
Outcome run(const Machine& machine, const Inverse& inverse, Operands operands);
Outcome run(const Machine& machine, const LogDeterminant& determinant, Operands operands);
Outcome run(const Machine& machine, const Fft& fft, Operands operands);
Outcome run(const Machine& machine, const Convolution& convolution, Operands operands);
Outcome run(const Machine& machine, const WeightGradient& gradient, Operands operands);
Outcome run(const Machine& machine, const Pool& pool, Operands operands);
Outcome run(const Machine& machine, const OverlapAdd& overlap, Operands operands);
Outcome run(const Machine& machine, const Resample& resample, Operands operands);
Outcome run(const Machine& machine, const GridSample& sample, Operands operands);
Outcome run(const Machine& machine, const GridSampleGradient& gradient, Operands operands);
Outcome run(const Machine& machine, const Attention& attention, Operands operands);
Outcome run(const Machine& machine, const AttentionGradient& gradient, Operands operands);
Outcome run(const Machine& machine, const Rotate& rotate, Operands operands);
Outcome run(const Machine& machine, const Ctc& ctc, Operands operands);
Outcome run(const Machine& machine, const CtcGradient& gradient, Operands operands);
Outcome run(const Machine& machine, const RoiAlign& align, Operands operands);
Outcome run(const Machine& machine, const RoiAlignGradient& gradient, Operands operands);
Outcome run(const Machine& machine, const Suppress& suppress, Operands operands);
Outcome run(const Machine& machine, const RotatedOverlaps& overlaps, Operands operands);
Outcome run(const Machine& machine, const Loop& loop, Operands operands);

// out = in, unless they are the same elements already.
void copy_operand(const Machine& machine, const Operand& out, const Operand& in);

void fill_operand(const Machine& machine, const Operand& out, double value);

// As copy_operand, on the calling thread alone, for operands that are apart.
void copy_serially(const Kernels& kernels, const Operand& out, const Operand& in);

}  // namespace foothill::cpu
