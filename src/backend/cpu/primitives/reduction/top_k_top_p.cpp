// Both cuts are found without sorting a row: sums over one digit of the keys after another narrow
// down the tokens among which the cut lies.
#include <algorithm>

#include "backend/cpu/primitives/reduction/sort_keys.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/normalize.h"
#include "math/lanes.h"

namespace foothill::cpu {
namespace {

using Token = Entry<uint32_t>;

constexpr int kDigitBits = 11;
constexpr size_t kMostSorted = 256;

// In ascending order, the first token at which the weights add up to more than `budget`, or else
// the last. It overwrites the tokens.
template <class Weigh>
Token find_cut(std::span<Token> tokens, double budget, Weigh weigh) {
  for (int shift = 32; tokens.size() > kMostSorted && shift > 0;) {
    const int bits = std::min(shift, kDigitBits);
    shift -= bits;
    const auto digit_of = [&](Token token) { return token.key >> shift & ((1U << bits) - 1); };
    std::array<double, 1 << kDigitBits> sums{};
    uint32_t highest = 0;
    for (const Token token : tokens) {
      sums[digit_of(token)] += weigh(token);
      highest = std::max(highest, digit_of(token));
    }
    uint32_t digit = 0;
    for (; digit < highest && (sums[digit] == 0 || sums[digit] <= budget); ++digit) {
      budget -= sums[digit];
    }
    size_t kept = 0;
    for (const Token token : tokens) {
      tokens[kept] = token;
      kept += static_cast<size_t>(digit_of(token) == digit);
    }
    tokens = tokens.first(kept);
  }
  // Any more than that have one key, and so are in order.
  if (tokens.size() <= kMostSorted) std::sort(tokens.begin(), tokens.end());
  for (const Token token : tokens) {
    budget -= weigh(token);
    if (!(budget >= 0)) return token;
  }
  return tokens.back();
}

// One thread's memory for a row.
class RowFilter {
 public:
  RowFilter(const Kernels& kernels, int64_t length)
      : kernels_(kernels),
        length_(length),
        memory_(length * static_cast<int64_t>(2 * sizeof(float) + sizeof(Token))) {}

  float* logits() const { return memory_.as<float>() + 2 * length_; }

  void keep_top_k(int64_t k) const {
    if (k < 1 || k >= length_) return;
    const Token cut =
        find_cut(tokens(), static_cast<double>(length_ - k), [](Token) { return 1.0; });
    drop_below({cut.key, 0});
  }

  void keep_top_p(float p) const {
    float* weights = logits() + length_;
    kernels_.normalize->softmax[ordinal(DType::kF32)](
        {{1, length_}, dense_block(weights), dense_block(logits()), {}, {}, 1, {}, {}, 0});
    // The sum is NaN if a logit is, or if all are -inf. The row then stays as it is.
    if (std::isnan(weights[0]) || !(p <= 1)) return;
    drop_below(find_cut(tokens(), 1 - p, [&](Token token) { return weights[token.position]; }));
  }

 private:
  std::span<Token> tokens() const {
    auto* all = memory_.as<Token>();
    const float* values = logits();
#pragma omp simd
    for (int64_t i = 0; i < length_; ++i) all[i] = {key_of(values[i]), static_cast<uint32_t>(i)};
    return {all, static_cast<size_t>(length_)};
  }

  void drop_below(Token cut) const {
    float* values = logits();
#pragma omp simd
    for (int64_t i = 0; i < length_; ++i) {
      const uint32_t lowest_key = cut.key + static_cast<uint32_t>(i < cut.position);
      values[i] = key_of(values[i]) < lowest_key ? -math::kInfinity<float> : values[i];
    }
  }

  const Kernels& kernels_;
  int64_t length_;
  Scratch memory_;
};

template <class T>
T element_of(const Kernels& kernels, const Operand& vector, int64_t i) {
  T value{};
  copy_block(kernels, dense_block(&value), {vector.at(i * vector.stride(0)), vector.dtype, 0, 1},
             {1, 1});
  return value;
}

}  // namespace

Outcome run(const Machine& machine, const TopKTopP& /*filter*/, Operands operands) {
  using enum TopKTopP::Role;
  const Kernels& kernels = machine.kernels;
  if (operands[kOut].count() == 0) return Outcome::kDone;
  const int64_t length = operands[kOut].shape()[1];
  const auto filter_rows = [&](int64_t begin, int64_t end) {
    const RowFilter filter(kernels, length);
    const Block staged = dense_block(filter.logits());
    for (int64_t row = begin; row < end; ++row) {
      const auto row_of = [&](const Operand& matrix) {
        return Block{matrix.at(row * matrix.stride(0)), matrix.dtype, 0, matrix.stride(1)};
      };
      copy_block(kernels, staged, row_of(operands[kLogits]), {1, length});
      if (operands[kK]) filter.keep_top_k(element_of<int64_t>(kernels, operands[kK], row));
      if (operands[kP]) filter.keep_top_p(element_of<float>(kernels, operands[kP], row));
      copy_block(kernels, row_of(operands[kOut]), staged, {1, length});
    }
  };
  machine.pool.parallel_for(operands[kOut].shape()[0], grain_for(8 * length), filter_rows);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
