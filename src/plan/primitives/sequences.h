// Attention, rotary embedding and CTC.
#pragma once

#include <optional>

#include "plan/primitives/facts.h"

namespace foothill {

// What Attention and its gradient share. The scores are [B, N, S, T], for a query [B, N, S, D], a
// key [B, H, T, D] and a value [B, H, T, E]; head n reads key head n / (N / H). These are optional:
//
//   bias         Is added to the scaled scores, whose shape it has.
//   mask         Of that shape too, and of one byte. It hides the keys where it is not 0.
//   dropout      A mask of the scores' elements, as math/dropout_mask.h lays it out.
//
// A query that sees no key gives 0.
struct AttentionForm {
  // A query sees the keys whose position less its own lies in `distances`.
  struct Band {
    Range distances;
    bool counts_from_end;  // Whether the last query lines up with the last key, or the first ones
                           // do.
  };

  double scale;
  std::optional<Band> band = {};
  double keep_probability = 1;
};

// out = dropout(softmax(scale * query @ key' + bias)) @ value. These are optional too:
//
//   lengths      [B], how many of each sequence's queries or keys count. Both are clamped to S and
//   T. block table  [B, pages]. With it, key and value are [blocks, H, page size, features], each
//                sequence's keys are in the blocks that it lists, and T is pages * page size.
//   row max, sum f32 [B, N, S, 1], both or neither: the largest score, and the softmax's divisor.
struct Attention {
  static constexpr const char* kName = "Attention";
  // clang-format off
  enum Role : uint8_t {
    kOut, kQuery, kKey, kValue, kBias, kMask, kDropout, kQueryLengths, kKeyLengths, kBlockTable,
    kRowMax, kRowSum,
  };
  static constexpr std::array kAccess{
    kWritten, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kWhole, kIndexed,
    kWritten, kWritten,
  };
  // clang-format on
  AttentionForm form;

  // Lengths and paging leave some keys unread.
  static bool reads_only_part(const Step& step, size_t role);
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
