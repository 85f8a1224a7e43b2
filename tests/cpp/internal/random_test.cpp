// Philox and the Random primitive, against docs/reference/random.md written out plainly.
#include <algorithm>
#include <array>
#include <cmath>

#include "internal/machines.h"

namespace foothill::test {
namespace {

using enum DType;
using math::RandomKey;
using math::UniformIntegers;
using math::UniformReals;

// A(c) and B(c).
using Block = std::array<uint64_t, 2>;

constexpr RandomKey kKey{0xFEDC'BA98'7654'3210, 0x8000'0001'FFFF'FFFC};

Block reference_block(RandomKey key, uint64_t number) {
  const auto low = [](uint64_t word) { return static_cast<uint32_t>(word); };
  const auto high = [](uint64_t word) { return static_cast<uint32_t>(word >> 32U); };
  std::array x{low(number), high(number), low(key.offset), high(key.offset)};
  std::array k{low(key.seed), high(key.seed)};
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * x[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * x[2];
    x = {high(second) ^ x[1] ^ k[0], low(second), high(first) ^ x[3] ^ k[1], low(first)};
    k = {k[0] + 0x9E3779B9U, k[1] + 0xBB67AE85U};
  }
  return {x[0] + (uint64_t{x[1]} << 32U), x[2] + (uint64_t{x[3]} << 32U)};
}

uint64_t word(RandomKey key, uint64_t j) {
  return reference_block(key, 16 * (j / 32) + j % 16)[j % 32 / 16];
}

uint32_t half_word(RandomKey key, uint64_t i) { return word(key, i / 2) >> (i % 2 * 32); }

Exact draw(const UniformIntegers& integers, DType /*dtype*/, RandomKey key, int64_t i) {
  const Uint128 range = integers.range;
  Uint128 step = 0;
  if (range <= 1U << 16U) {
    step = half_word(key, i) * range >> 32U;
  } else if (range <= uint64_t{1} << 48U) {
    step = word(key, i) * range >> 64U;
  } else {
    const Block block = reference_block(key, i);
    step = (block[1] * range + (block[0] * range >> 64U)) >> 64U;
  }
  return std::clamp<Exact>(static_cast<Exact>(integers.from + static_cast<Int128>(step)),
                           integers.limits.lowest, integers.limits.highest);
}

template <class T>
Exact stretch(const UniformReals& reals, T unit) {
  const T value = (static_cast<T>(reals.start) + unit * static_cast<T>(reals.span)) *
                  static_cast<T>(reals.scale);
  return std::clamp<Exact>(value, reals.limits.lowest, reals.limits.highest);
}

Exact draw(const UniformReals& reals, DType dtype, RandomKey key, int64_t i) {
  if (dtype == kF64) return stretch(reals, static_cast<double>(word(key, i) >> 11U) * 0x1p-53);
  return stretch(reals, static_cast<float>(half_word(key, i) >> 8U) * 0x1p-24F);
}

Tensor drawn(const Random& random, Tensor out) {
  std::visit(
      [&](const auto& distribution) {
        for (int64_t i = 0; i < out.count(); ++i) {
          out.set(i, {draw(distribution, out.dtype(), random.key, i)});
        }
      },
      random.distribution);
  return out;
}

struct Drawing {
  DType dtype;
  Random random;

  testing::AssertionResult fills(const Layout& layout) const {
    const Tensor out(dtype, layout);
    return gives({random, out, {}}, drawn(random, out));
  }
};

Drawing integers(DType dtype, int64_t from, uint64_t range) {
  const auto last = static_cast<int64_t>(from + range - 1);
  return {dtype, {kKey, UniformIntegers{from, range, representable_within(dtype, {from, last})}}};
}

Drawing reals(DType dtype, double from, double to, double scale = 1) {
  return {dtype,
          {kKey, UniformReals{from / scale, to / scale - from / scale, scale,
                              representable_within(dtype, from, to)}}};
}

// One for each width of draw, and of element.
std::vector<Drawing> drawings_of_each_width() {
  return {
      integers(kU8, 0, 256), integers(kI32, -5, 100'000), integers(kI64, -7, uint64_t{1} << 60U),
      reals(kF16, -1, 1),    reals(kF32, 0, 1),           reals(kF64, -2, 3)};
}

TEST(Philox, GivesThePublishedKnownAnswers) {
  struct Answer {
    RandomKey key;
    uint64_t number;
    Block block;
  };
  // The philox4x32 lines with 10 rounds of Random123's kat_vectors, each two words joined.
  for (const Answer& answer :
       {Answer{{0, 0}, 0, {0xe169c58d'6627e8d5, 0x9b00dbd8'bc57ac4c}},
        {{UINT64_MAX, UINT64_MAX}, UINT64_MAX, {0x41c83b0e'408f276d, 0x6d5451fd'a20bc7c6}},
        {{0x299f31d0'a4093822, 0x03707344'13198a2e},
         0x85a308d3'243f6a88,
         {0x94fdcceb'd16cfe09, 0x24126ea1'5001e420}}}) {
    const auto block = math::philox(answer.key, answer.number);
    EXPECT_EQ((Block{block.first_half(), block.second_half()}), answer.block);
    EXPECT_EQ(reference_block(answer.key, answer.number), answer.block);
  }
}

TEST(Philox, KernelsCarryIntoTheCountersSecondWord) {
  constexpr int64_t kGroups = 3;
  for (const int64_t first : {int64_t{0}, (int64_t{1} << 28) - 1, (int64_t{1} << 52) - 2}) {
    std::vector<uint64_t> expected(kGroups * 32);
    for (size_t j = 0; j < expected.size(); ++j) expected[j] = word(kKey, first * 32 + j);
    for (const auto& words : philox_words(kKey, first, kGroups)) EXPECT_EQ(words, expected);
  }
}

TEST(Random, DrawsIntegersOfEveryTypeAndRange) {
  constexpr uint64_t kOne = 1;
  for (const Drawing& drawing : {integers(kBool, 0, 2),
                                 integers(kI8, -128, 256),
                                 integers(kU8, 200, 1),
                                 integers(kI16, -32768, 65536),
                                 integers(kI32, 0, 65535),
                                 integers(kI32, -9, 65537),
                                 integers(kI32, INT32_MIN, kOne << 32U),
                                 integers(kI32, INT32_MAX - 2, 3),
                                 integers(kI64, INT64_MAX - 10, 10),
                                 integers(kI64, 3, kOne << 48U),
                                 integers(kI64, 3, (kOne << 48U) + 1),
                                 integers(kI64, INT64_MIN, UINT64_MAX),
                                 integers(kI64, 0, kOne << 63U),
                                 integers(kF16, 0, 2049),
                                 integers(kF16, -65504, 131009),
                                 integers(kBF16, 257, 10),
                                 integers(kBF16, INT64_MIN, UINT64_MAX),
                                 integers(kF32, 0, (1 << 24) + 1),
                                 integers(kF32, INT32_MAX - 300, 600),
                                 integers(kF64, -5, 11),
                                 integers(kF64, -5, kOne << 62U)}) {
    EXPECT_TRUE(drawing.fills(Layout::row_major({3001})));
  }
}

TEST(Random, DrawsRealsOfEveryTypeAndRange) {
  for (const DType dtype : members(kFloats)) {
    const double largest = largest_finite(dtype);
    const auto tiny = static_cast<double>(unit_in_last_place(dtype, 0));
    for (const Drawing& drawing :
         {reals(dtype, 0, 1), reals(dtype, -0.3, 1000.7), reals(dtype, 0.99, 1.01),
          reals(dtype, tiny, 100 * tiny), reals(dtype, -largest, largest, dtype == kF16 ? 1 : 2)}) {
      EXPECT_TRUE(drawing.fills(Layout::row_major({3001})));
    }
  }
}

TEST(Random, DoesNotDependOnTheLength) {
  for (const Drawing& drawing : drawings_of_each_width()) {
    for (const int64_t length : awkward_lengths()) {
      ASSERT_TRUE(drawing.fills(Layout::row_major({length})));
    }
  }
}

TEST(Random, DoesNotDependOnStridesOrThreads) {
  for (const Drawing& drawing : drawings_of_each_width()) {
    for (const Dims& shape : {Dims{}, {5, 3}, {3, 19, 50}, {131, 157}, {6001, 3}, {2, 9001}}) {
      for (const Layout& layout : layouts_of(shape)) ASSERT_TRUE(drawing.fills(layout));
    }
  }
}

TEST(Random, TakesItsSeedFromATensorAndAddsTheOffsetsModulo64Bits) {
  Random random = reals(kF32, 0, 1).random;
  const Tensor out = Tensor::dense(kF32, {100});
  const Tensor seed(kI64, {Number{-2}});
  const Tensor offset(kI64, {Number{-1}});
  random.key = {99, 5};
  EXPECT_TRUE(gives({random, out, {&seed, &offset}},
                    drawn({{UINT64_MAX - 1, 4}, random.distribution}, out)));
}

}  // namespace
}  // namespace foothill::test
