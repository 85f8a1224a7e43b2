// The sums behind batch statistics and the norms' gradients. With n = (source - mean) * rstd, they
// are those of n, of the gradient, and of their product. All are taken in f64, in the same order on
// every instruction set.
#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

// Adjacent elements of one dtype, row after row. Without a gradient, n stands in for it in the
// product.
struct NormTile {
  const void* source;
  const void* gradient;
  void* out;
  BlockShape shape;
};

template <class T>
struct NormSums {
  T normalized{};
  T gradient{};
  T product{};
};

// A number for each column of a tile, or one for all.
struct PerColumn {
  const void* data;
  bool varies;
};

// out = (gradient * weight - (source - mean) * slope - offset) * rstd. All have the tile's dtype.
// The four statistics all vary, or none does. Without a slope, the source is not read.
struct NormFactors {
  PerColumn weight;
  PerColumn mean;
  const void* rstd;
  const void* slope;
  const void* offset;
};

struct NormSumKernels {
  // Of all the tile's elements. If there are weights, it has one row, and they scale the gradient.
  NormSums<double> (*sum_all)(const NormTile& tile, const void* weights, double mean, double rstd);
  // Adds to each column's sums. `shift` is subtracted from n. The statistics are f64.
  void (*add_to_columns)(const NormTile& tile, const NormSums<double*>& sums, PerColumn mean,
                         const double* rstd, double shift);
  void (*write_gradient)(const NormTile& tile, const NormFactors& factors);
};

}  // namespace foothill::cpu
