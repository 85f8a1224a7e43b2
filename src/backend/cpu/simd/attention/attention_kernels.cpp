#include <algorithm>
#include <limits>

#include "backend/cpu/simd/attention/rotation.h"
#include "backend/cpu/simd/exponent.h"
#include "backend/cpu/simd/storage.h"
#include "backend/cpu/simd/target.h"
#include "backend/cpu/simd/unrolled.h"
#include "backend/cpu/tables/attention.h"
#include "math/flushed_exp.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

using Floats = Pack<float>;
using Quad = hn::FixedTag<float, 4>;

constexpr int64_t kLanes = Floats::kLanes;
constexpr int64_t kPanelPacks = 2;
constexpr int64_t kPanelWidth = kPanelPacks * kLanes;
constexpr float kMasked = -std::numeric_limits<float>::infinity();

template <size_t Rows, size_t Columns>
using Sums = std::array<std::array<Floats, Columns>, Rows>;

template <size_t Rows, size_t Columns>
HWY_INLINE Sums<Rows, Columns> zero_sums() {
  Sums<Rows, Columns> sums;
  unrolled<Rows>([&](int64_t r) { unrolled<Columns>([&](int64_t c) { sums[r][c] = Floats(0); }); });
  return sums;
}

HWY_INLINE Floats multiply_add(Floats a, Floats b, Floats sum) {
  return hn::MulAdd(a.raw, b.raw, sum.raw);
}

// Either one, if one is NaN. That score's weight then makes the whole row NaN.
HWY_INLINE Floats larger(Floats a, Floats b) { return hn::Max(a.raw, b.raw); }

// A masked key's score is -inf even if the key is NaN.
HWY_INLINE Floats biased(Floats score, Floats bias) {
  return select(bias == Floats(kMasked), bias, score + bias);
}

BiasSurvey survey(const float* bias) {
  BiasSurvey result;
  for (int64_t i = 0; i < kKeyBlock; i += kLanes) {
    const Floats pack = load(bias + i);
    uint64_t masked = 0;
    hn::StoreMaskBits(Tag<float>{}, (pack == Floats(kMasked)).raw,
                      reinterpret_cast<uint8_t*>(&masked));
    result.visible |= masked << i;
    result.adds |= !all(pack == Floats(0));
  }
  result.visible = ~result.visible;
  return result;
}

bool rescale(float* values, int64_t count, float factor) {
  bool is_clean = true;
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats scaled = load(values + i) * Floats(factor);
    is_clean &= hn::AllFalse(Tag<float>{}, hn::IsNaN(scaled.raw));
    store(scaled, values + i);
  }
  return is_clean;
}

// Rows [first, first + Rows) of a @ panel. `finish` gets each pack with its row and its number.
template <int64_t Rows, class Finish>
HWY_INLINE void multiply_rows(const Block& a, int64_t first, const float* panel, int64_t depth,
                              const Finish& finish) {
  const float* column = reinterpret_cast<const float*>(a.data) + first * a.row_stride;
  auto sums = zero_sums<Rows, kPanelPacks>();
#pragma GCC unroll 2
  for (int64_t k = 0; k < depth; ++k) {
    unrolled<Rows>([&](int64_t r) {
      const Floats factor(column[k * a.column_stride + r * a.row_stride]);
      unrolled<kPanelPacks>([&](int64_t p) {
        sums[r][p] = multiply_add(factor, load(panel + k * kPanelWidth + p * kLanes), sums[r][p]);
      });
    });
  }
  unrolled<Rows>([&](int64_t r) {
    unrolled<kPanelPacks>([&](int64_t p) { finish(first + r, p, sums[r][p]); });
  });
}

template <class Finish>
HWY_INLINE void multiply_panel(const Block& a, BlockShape shape, const float* panel,
                               const Finish& finish) {
  int64_t row = 0;
  for (; row + 6 <= shape.rows; row += 6) multiply_rows<6>(a, row, panel, shape.columns, finish);
  for (; row + 4 <= shape.rows; row += 4) multiply_rows<4>(a, row, panel, shape.columns, finish);
  for (; row < shape.rows; ++row) multiply_rows<1>(a, row, panel, shape.columns, finish);
}

[[gnu::flatten]] void attend_by_lanes(const QueryPanel& panel, const Block& keys,
                                      const Block& values, int64_t count, ScoreTerms terms) {
  const auto [bias, dropout] = terms;
  alignas(kCacheLine) std::array<float, kKeyBlock * kPanelWidth> scores;
  const float scale = panel.scale;
  multiply_panel({keys.data, DType::kF32, keys.row_stride, 1}, {count, panel.key_size},
                 panel.queries, [&](int64_t key, int64_t p, Floats product) {
                   store(product * Floats(scale), &scores[key * kPanelWidth + p * kLanes]);
                 });

  std::array<Floats, kPanelPacks> fades;
  for (int64_t p = 0; p < kPanelPacks; ++p) {
    const int64_t first = p * kLanes;
    const Floats old_maximum = load(panel.maxima + first);
    Floats maximum = old_maximum;
    for (int64_t i = first; i < count * kPanelWidth; i += kPanelWidth) {
      if (bias != nullptr) store(biased(load(&scores[i]), load(bias + i)), &scores[i]);
      maximum = larger(maximum, load(&scores[i]));
    }
    Floats sum(0);
    for (int64_t i = first; i < count * kPanelWidth; i += kPanelWidth) {
      const Floats weight = math::flushed_exp(load(&scores[i]) - maximum);
      store(dropout != nullptr ? weight * load(dropout + i) : weight, &scores[i]);
      sum = sum + weight;
    }
    fades[p] = math::flushed_exp(old_maximum - maximum);
    store(maximum, panel.maxima + first);
    store(multiply_add(load(panel.sums + first), fades[p], sum), panel.sums + first);
  }

  float* totals = panel.totals;
  multiply_panel({values.data, DType::kF32, 1, values.row_stride}, {panel.value_size, count},
                 scores.data(), [&](int64_t feature, int64_t p, Floats product) {
                   float* total = totals + feature * kPanelWidth + p * kLanes;
                   store(multiply_add(load(total), fades[p], product), total);
                 });
}

template <class D>
HWY_INLINE hn::Vec<Quad> sum_of_quads(D /*lanes*/, hn::Vec<D> x) {
  if constexpr (hn::MaxLanes(D{}) == 4) {
    return x;
  } else {
    const hn::Half<D> half;
    return sum_of_quads(half, hn::Add(hn::LowerHalf(half, x), hn::UpperHalf(half, x)));
  }
}

template <class T>
HWY_INLINE Pack<T> lower_of(Pack<T> a, Pack<T> b) {
  return hn::InterleaveLower(Tag<T>{}, a.raw, b.raw);
}

template <class T>
HWY_INLINE Pack<T> upper_of(Pack<T> a, Pack<T> b) {
  return hn::InterleaveUpper(Tag<T>{}, a.raw, b.raw);
}

// The sum of each pack's lanes.
HWY_INLINE hn::Vec<Quad> lane_sums(const std::array<Floats, 4>& x) {
  const auto front = same_lanes<double>(lower_of(x[0], x[1]) + upper_of(x[0], x[1]));
  const auto back = same_lanes<double>(lower_of(x[2], x[3]) + upper_of(x[2], x[3]));
  const Floats sums =
      same_lanes<float>(lower_of(front, back)) + same_lanes<float>(upper_of(front, back));
  return sum_of_quads(Tag<float>{}, sums.raw);
}

// Turns one row's products into weights, and returns the factor by which earlier ones fade.
[[gnu::noinline]] float weigh_row(const QueryPanel& panel, int64_t row, float* scores,
                                  int64_t count, ScoreTerms terms) {
  const auto [bias, dropout] = terms;
  const Floats old_maximum(panel.maxima[row]);
  Floats maximum = old_maximum;
  for (int64_t i = 0; i < count; i += kLanes) {
    Floats score = load(scores + i) * Floats(panel.scale);
    if (bias != nullptr) score = biased(score, load(bias + row * kKeyBlock + i));
    score = select(Mask<float>{hn::FirstN(Tag<float>{}, count - i)}, score, Floats(kMasked));
    store(score, scores + i);
    maximum = larger(maximum, score);
  }
  maximum = hn::MaxOfLanes(Tag<float>{}, maximum.raw);
  Floats sum(0);
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats weight = math::flushed_exp(load(scores + i) - maximum);
    store(dropout != nullptr ? weight * load(dropout + row * kKeyBlock + i) : weight, scores + i);
    sum = sum + weight;
  }
  const float fade = hn::GetLane(math::flushed_exp(old_maximum - maximum).raw);
  panel.maxima[row] = hn::GetLane(maximum.raw);
  panel.sums[row] = panel.sums[row] * fade + hn::GetLane(hn::SumOfLanes(Tag<float>{}, sum.raw));
  return fade;
}

// Rows [first, first + Rows) of a panel, which share the loads and conversions of each key.
template <class T, int64_t Rows>
class RowGroup {
 public:
  RowGroup(const QueryPanel& panel, int64_t first, const Block& keys, const Block& values,
           int64_t count)
      : panel_(panel), first_(first), keys_(keys), values_(values), count_(count) {}

  [[gnu::flatten, gnu::noinline]] void attend(ScoreTerms terms) {
    for (int64_t key = 0; key < count_; key += 4) score_four(key);
    for (int64_t r = 0; r < Rows; ++r) {
      fades_[r] = weigh_row(panel_, first_ + r, scores_[r].data(), count_, terms);
    }
    int64_t feature = 0;
    for (; feature + 4 * kLanes <= panel_.value_size; feature += 4 * kLanes) add_values<4>(feature);
    for (; feature < panel_.value_size; feature += kLanes) add_values<1>(feature);
  }

 private:
  // A cache is cold, and its rows lie too far apart for the hardware's prefetcher.
  static constexpr int64_t kKeysAhead = 16;

  static const T* row_of(const Block& block, int64_t row) {
    return reinterpret_cast<const T*>(block.data) + row * block.row_stride;
  }

  void score_four(int64_t first_key) {
    const int64_t size = panel_.key_size;
    const float* queries = panel_.queries + first_ * size;
    std::array<const T*, 4> rows;
    unrolled<4>([&](int64_t k) {
      const int64_t key = std::min(first_key + k, count_ - 1);
      rows[k] = row_of(keys_, key);
      prefetch_run(rows[k], kKeysAhead * keys_.row_stride, size);
      prefetch_run(row_of(values_, key), 0, panel_.value_size);
    });
    auto sums = zero_sums<Rows, 4>();
    for (int64_t i = 0; i < size; i += kLanes) {
      unrolled<4>([&](int64_t k) {
        const Floats key = load(rows[k] + i);
        unrolled<Rows>([&](int64_t r) {
          sums[r][k] = multiply_add(key, load(queries + r * size + i), sums[r][k]);
        });
      });
    }
    unrolled<Rows>(
        [&](int64_t r) { hn::StoreU(lane_sums(sums[r]), Quad{}, &scores_[r][first_key]); });
  }

  template <int64_t Packs>
  void add_values(int64_t feature) {
    auto sums = zero_sums<Rows, Packs>();
    for (int64_t key = 0; key < count_; ++key) {
      unrolled<Packs>([&](int64_t p) {
        const Floats value = load(row_of(values_, key) + feature + p * kLanes);
        unrolled<Rows>([&](int64_t r) {
          sums[r][p] = multiply_add(value, Floats(scores_[r][key]), sums[r][p]);
        });
      });
    }
    unrolled<Rows>([&](int64_t r) {
      unrolled<Packs>([&](int64_t p) {
        float* total = panel_.totals + (first_ + r) * panel_.value_size + feature + p * kLanes;
        store(multiply_add(load(total), Floats(fades_[r]), sums[r][p]), total);
      });
    });
  }

  alignas(kCacheLine) std::array<std::array<float, kKeyBlock>, Rows> scores_{};
  std::array<float, Rows> fades_{};
  const QueryPanel& panel_;
  int64_t first_;
  Block keys_;
  Block values_;
  int64_t count_;
};

template <class T>
void attend_by_rows(const QueryPanel& panel, const Block& keys, const Block& values, int64_t count,
                    ScoreTerms terms) {
  for (int64_t row = 0; row < panel.rows;) {
    const int64_t left = panel.rows - row;
    if (left == 1) {
      RowGroup<T, 1>(panel, row, keys, values, count).attend(terms);
      row += 1;
    } else if (left == 2 || left == 4) {
      RowGroup<T, 2>(panel, row, keys, values, count).attend(terms);
      row += 2;
    } else {
      RowGroup<T, 3>(panel, row, keys, values, count).attend(terms);
      row += 3;
    }
  }
}

void differentiate(const GradientRow& given) {
  const GradientRow row = given;  // A copy, which the stores cannot alias.
  const auto [bias, dropout] = row.terms;
  const auto dropped = [dropout = dropout](Floats x, int64_t i) {
    return dropout != nullptr ? x * load(dropout + i) : x;
  };
  Floats sum(0);
  for (int64_t i = 0; i < row.count; i += kLanes) {
    const Floats score = biased(load(row.scores + i) * Floats(row.scale), load(bias + i));
    // The maximum is the caller's, and may be anything.
    const Floats distance = score - Floats(row.maximum);
    const Floats weight = math::flushed_exp(select(distance > Floats(88), Floats(88), distance)) *
                          Floats(row.inverse_sum);
    sum = multiply_add(weight, dropped(load(row.gradients + i), i), sum);
    store(weight, row.scores + i);
  }
  const Floats mean(row.slack > 0 ? std::clamp(hn::GetLane(hn::SumOfLanes(Tag<float>{}, sum.raw)),
                                               row.mean - row.slack, row.mean + row.slack)
                                  : row.mean);
  for (int64_t i = 0; i < row.count; i += kLanes) {
    const Floats weight = load(row.scores + i);
    store((dropped(load(row.gradients + i), i) - mean) * weight * Floats(row.scale),
          row.gradients + i);
    if (dropout != nullptr) store(dropped(weight, i), row.scores + i);
  }
}

constexpr AttentionKernels kAttentionKernels = [] {
  AttentionKernels table{{},      attend_by_lanes, kPanelWidth,   survey,
                         rescale, differentiate,   rotate_halves, rotate_neighbours};
  table.attend_by_rows[ordinal(DType::kF16)] = attend_by_rows<Half>;
  table.attend_by_rows[ordinal(DType::kBF16)] = attend_by_rows<BFloat16>;
  table.attend_by_rows[ordinal(DType::kF32)] = attend_by_rows<float>;
  return table;
}();

}  // namespace

void add_attention_kernels(Kernels& kernels) { kernels.attention = &kAttentionKernels; }

}  // namespace foothill::cpu::FOOTHILL_TARGET
