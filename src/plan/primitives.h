// What a back end can be asked to do. primitives/facts.h says what each one declares.
#pragma once

#include <variant>

#include "plan/primitives/boxes.h"
#include "plan/primitives/elementwise.h"
#include "plan/primitives/indexing.h"
#include "plan/primitives/linalg.h"
#include "plan/primitives/loop.h"
#include "plan/primitives/normalization.h"
#include "plan/primitives/products.h"
#include "plan/primitives/reductions.h"
#include "plan/primitives/sequences.h"
#include "plan/primitives/windows.h"

namespace foothill {

using Primitive =
    std::variant<Map, FusedMap, Copy, Concatenate, Triangle, Iota, Literal, Random, ScaleSlices,
                 Normalize, Moments, NormGradient, Reduce, PairDistances, Scan, Sort, SortRows,
                 Select, TopKTopP, Search, Histogram, Gather, GatherSlices, ReduceSegments,
                 Compress, Scatter, ScatterSlices, Matmul, GroupedMatmul, QuantizedMatmul,
                 SolveTriangular, Svd, Qr, Cholesky, Inverse, LogDeterminant, Fft, Convolution,
                 WeightGradient, Pool, OverlapAdd, Resample, GridSample, GridSampleGradient,
                 Attention, AttentionGradient, Rotate, Ctc, CtcGradient, RoiAlign, RoiAlignGradient,
                 Suppress, RotatedOverlaps, Loop>;

const char* name(const Primitive& primitive);

}  // namespace foothill
