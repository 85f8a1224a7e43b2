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
  float* maxima;  // Each row's largest score, which is never -inf.
  float* sums;    // Of its weights, exp(score - maximum).
  float* totals;  // Of its weighted values.
};

// A number for each score, laid out as the kernel says. Either may be null.
struct ScoreTerms {
  const float* bias;
  const float* dropout;  // Factors of the weights, which do not change the weights' sum.
};

// Adds `count` keys and their values to a panel. Each is a row, with adjacent columns.
using AttendKernel = void (*)(const QueryPanel& panel, const Block& keys, const Block& values,
                              int64_t count, ScoreTerms terms);

// One query's part of the gradient. The arrays have `count` numbers, a multiple of kFeatureStep.
struct GradientRow {
  float* scores;     // query . key, which becomes the weight after dropout.
  float* gradients;  // The gradient of that weight, which becomes that of query . key.
  int64_t count;
  ScoreTerms terms;  // With a bias.
  float scale;
  float maximum;
  float inverse_sum;
  // The weighted mean of the weights' gradients lies within `slack` of `mean`.
  float mean;
  float slack;
};

// The operands are out, x, cos and sin: floats with adjacent columns. out may be x.
using RotateKernel = void (*)(const std::array<Block, 4>& operands, BlockShape shape);

struct AttentionKernels {
  // For few rows: features lie along the lanes, so both sizes are multiples of kFeatureStep. The
  // terms have rows kKeyBlock apart, and kFeatureStep readable numbers after the last.
  ByDType<AttendKernel> attend_by_rows;

  // For many rows, which lie along the lanes: the queries, the totals and the terms are transposed,
  // with `panel_width` columns. Keys and values are floats.
  AttendKernel attend_by_lanes;
  int64_t panel_width;

  BiasSurvey (*survey)(const float* bias);  // Of kKeyBlock numbers.

  // Multiplies a multiple of kFeatureStep numbers, and says whether none has become NaN.
  bool (*rescale)(float* values, int64_t count, float factor);

  void (*differentiate)(const GradientRow& row);

  RotateKernel rotate_halves;
  RotateKernel rotate_neighbours;
};

}  // namespace foothill::cpu
