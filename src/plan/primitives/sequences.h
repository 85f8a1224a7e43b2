// Attention, rotary embedding and CTC.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "plan/primitives/facts.h"

namespace foothill {

// What Attention and its gradient share. The scores are [B, N, S, T], for a query [B, N, S, D], a
// key [B, H, T, D] and a value [B, H, T, E]; head n reads key head n / (N / H). These are optional:
//
//   bias         Is added to the scaled scores, whose shape it has, after `bias_scale`.
//   mask         Of that shape too, and of one byte. It hides the keys where it is not 0.
//   dropout      A bit for each score, in row-major order, from each byte's lowest on.
//
// A query that sees no key gives 0.
struct AttentionForm {
  // A query sees the keys whose position less its own lies in `distances`.
  struct Band {
    Range distances;
    // Whether the last query lines up with the last key. Otherwise the first ones do.
    bool counts_from_end;
  };

  // Some queries and their keys, in the batch member of the sequence's own number, or in the only
  // one. Positions in the band, the bias and the mask count from the sequence's start. Its dropout
  // follows that of the earlier sequences.
  struct Sequence {
    Range queries;
    Range keys;
    int64_t prefix = 0;  // The band reaches at least to this many of the first keys.
  };
  using Sequences = std::vector<Sequence>;

  double scale;
  std::optional<Band> band = {};
  double keep_probability = 1;
  double bias_scale = 1;
  // For padded or packed batches. No two share a query, and for the gradient no two share a key.
  // Whatever is in none gets 0.
  std::shared_ptr<const Sequences> sequences = {};

  // Whether the sequences have every row of an operand [B, heads, rows, features].
  bool covers(Range Sequence::*rows, const Dims& shape) const;
};

// out = dropout(softmax(scale * query @ key' + bias)) @ value. These are optional too:
//
//   key tail     More features of the key, which the query has after the key's own.
//   sinks        f32 [N]: a score that joins each of a head's softmaxes, and has no value.
//   block table  [B, pages]. With it, key and value are [blocks, H, page size, features], and each
//                sequence's keys begin at the first of the blocks that it lists.
//   row max, sum f32 [B, N, S, 1], both or neither: the largest score, and the softmax's divisor.
struct Attention {
  static constexpr const char* kName = "Attention";
  // clang-format off
  enum Role : uint8_t {
    kOut, kQuery, kKey, kValue, kBias, kMask, kDropout, kKeyTail, kSinks, kBlockTable, kRowMax,
    kRowSum,
  };
  static constexpr std::array kAccess{
    kWritten, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kIndexed, kWritten,
    kWritten,
  };
  // clang-format on
  AttentionForm form;

  bool reads_only_part(const Step& step, size_t role) const;
  double cost(const Step& step) const;
};

// The gradients of Attention's query, key and value, from its output and its rows' statistics.
struct AttentionGradient {
  static constexpr const char* kName = "AttentionGradient";
  // clang-format off
  enum Role : uint8_t {
    kGradQuery, kQuery, kKey, kValue, kBias, kMask, kDropout, kGradOutput, kOutput, kRowMax, kRowSum,
    kGradKey, kGradValue,
  };
  static constexpr std::array kAccess{
    kWritten, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole,
    kWritten, kWritten,
  };
  // clang-format on
  AttentionForm form;
  double output_roundoff;  // How far the output may be from the exact one, relative to itself.

  bool reads_only_part(const Step& step, size_t role) const;
  double cost(const Step& step) const;
};

// out = x * cos + turned(x) * sin, all of one shape, where each pair (a, b) in the last dimension
// turns to (-b, a). Its members are neighbours, or half the dimension apart.
struct Rotate {
  static constexpr const char* kName = "Rotate";
  enum Role : uint8_t { kOut, kX, kCos, kSin };
  static constexpr std::array kAccess{kWritten, kAligned, kWhole, kWhole};
  bool interleaved;
};

// Connectionist temporal classification (Graves, Fernandez, Gomez and Schmidhuber, 2006), computed
// in f64. The log probabilities are [T, N, C]. The labels [N, L] and the lengths [N] are i64, and
// within range. The loss is [N], and the log alphas are [N, T, at least 2 L + 1].
struct Ctc {
  static constexpr const char* kName = "Ctc";
  enum Role : uint8_t { kLoss, kLogProbs, kLabels, kInputLengths, kLabelLengths, kLogAlphas };
  static constexpr std::array kAccess{kWritten, kIndexed, kWhole, kWhole, kWhole, kWritten};
  int64_t blank;

  double cost(const Step& step) const;
};

// out = the gradient of Ctc's log probabilities, as PyTorch defines it.
struct CtcGradient {
  static constexpr const char* kName = "CtcGradient";
  enum Role : uint8_t { kOut, kLogProbs, kLabels, kInputLengths, kLabelLengths, kGradLoss };
  static constexpr std::array kAccess{kWritten, kIndexed, kWhole, kWhole, kWhole, kWhole};
  int64_t blank;
  bool zeroes_infinite;  // A sequence that has no path gets 0, and else NaN.

  double cost(const Step& step) const;
};

}  // namespace foothill
