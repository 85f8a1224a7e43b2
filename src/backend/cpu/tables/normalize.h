#pragma once

#include "backend/cpu/kernels.h"
#include "backend/cpu/tables/norm_sums.h"

namespace foothill::cpu {

// Rows of adjacent elements, all of one dtype. The output may be the very memory of the input.
// What is absent has null data.
struct NormalizedRows {
  BlockShape shape;
  Block out;
  Block in;
  Block weight;
  Block bias;
  int64_t repeats;  // How many neighbours share one weight and one bias.
  Block mean;       // This and the next have one column.
  Block rstd;
  double epsilon;
};

struct NormalizeKernels {
  using Kernel = void (*)(const NormalizedRows& rows);

  // For f32 and f64.
  ByDType<Kernel> softmax;
  ByDType<Kernel> log_softmax;
  ByDType<Kernel> root_mean_square;
  ByDType<Kernel> standard;
  ByDType<NormSumKernels> sums;
};

}  // namespace foothill::cpu
