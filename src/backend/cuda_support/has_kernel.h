// Which steps the CUDA back end has kernels for. This is apart from the plug-in so that the tracer
// can use it.
#pragma once

#include <algorithm>
#include <utility>

#include "plan/loop_body.h"

namespace foothill {

template <class Kind, class... Listed>
inline constexpr bool kIsAmong = (std::is_same_v<Kind, Listed> || ...);

// A new primitive is staged through the CPU until it is named here.
template <class Kind>
inline constexpr bool kHasCudaKernel =
    kIsAmong<Kind, Map, Copy, Triangle, Iota, Literal, Random, ScaleSlices, Normalize, Moments,
             NormGradient, Reduce, PairDistances, Scan, Sort, SortRows, Select, TopKTopP, Search,
             Histogram, Gather, GatherSlices, ReduceSegments, Compress, Scatter, ScatterSlices,
             Matmul, GroupedMatmul, QuantizedMatmul, Convolution, WeightGradient, Pool, OverlapAdd,
             Resample, GridSample, GridSampleGradient, Attention, AttentionGradient, Rotate, Ctc,
             CtcGradient>;

// Of more than one element each. Only the elementwise kernels take more.
inline constexpr size_t kMostCudaDimensions = kUsualMaxRank + 1;

inline bool has_cuda_kernel(const Step& step) {
  const auto fits = [](const View& view) {
    const auto is_long = [](int64_t size) { return size != 1; };
    return view.rank() <= kMostCudaDimensions ||
           std::cmp_less_equal(std::ranges::count_if(view.shape(), is_long), kMostCudaDimensions);
  };
  return std::visit(
      [&]<class Kind>(const Kind& work) {
        if constexpr (std::is_same_v<Kind, Loop>) {
          return std::ranges::all_of(work.body->first.steps, has_cuda_kernel);
        } else {
          // FusedMap and Concatenate become Maps and Copies.
          return kIsAmong<Kind, Map, FusedMap, Copy, Concatenate, Gather, Random> ||
                 (kHasCudaKernel<Kind> && fits(step.output) &&
                  std::ranges::all_of(step.inputs, fits));
        }
      },
      step.primitive);
}

}  // namespace foothill
