#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

// The most keys that a kernel takes at once: one for each bit of a word.
inline constexpr int64_t kKeyBlock = 64;

// A multiple of every instruction set's number of lanes.
inline constexpr int64_t kFeatureStep = 16;

// What the bias of one block of keys does.
struct BiasSurvey {
  uint64_t visible = 0;  // The keys where it is not -inf.
  bool adds = false;     // Whether it is not 0 somewhere.
};

// Queries that read the same keys, and their softmax over the keys so far.
struct QueryPanel {
  int64_t rows;
  int64_t key_size;
  int64_t value_size;
  float scale;
  float* queries;
  float* peaks;   // Each row's largest score, which is never -inf.
  float* sums;    // Of its weights, exp(score - peak).
  float* totals;  // Of its weighted values.
};

// Adds `count` keys and their values to a panel. Each is a row, with adjacent columns. The bias may
// be null.
using AttendKernel = void (*)(const QueryPanel& panel, const Block& keys, const Block& values,
                              int64_t count, const float* bias);

// The operands are out, x, cos and sin: floats with adjacent columns. out may be x.
using RotateKernel = void (*)(const std::array<Block, 4>& operands, BlockShape shape);

struct AttentionKernels {
  // For few rows: features lie along the lanes, so both sizes are multiples of kFeatureStep. The
  // bias has rows kKeyBlock apart, and kFeatureStep readable numbers after the last.
  ByDType<AttendKernel> attend_by_rows;

  // For many rows, which lie along the lanes: the queries, the totals and the bias are transposed,
  // with `panel_width` columns. Keys and values are floats.
  AttendKernel attend_by_lanes;
  int64_t panel_width;

  BiasSurvey (*survey)(const float* bias);  // Of kKeyBlock numbers.

  // Multiplies a multiple of kFeatureStep numbers, and says whether none has become NaN.
  bool (*rescale)(float* values, int64_t count, float factor);

  RotateKernel rotate_halves;
  RotateKernel rotate_neighbours;
};

}  // namespace foothill::cpu
