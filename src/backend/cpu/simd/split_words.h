// 64-bit words as a pack of their low halves and a pack of their high ones. Philox only ever uses
// one half of a word, so in this form it fills its registers and needs fewer instructions.
#pragma once

#include <array>

#include "backend/cpu/simd/pack.h"

namespace foothill::cpu::FOOTHILL_TARGET {

struct SplitWords {
  using Words = Pack<uint64_t>;
  using Halves = Pack<uint32_t>;
  static constexpr int64_t kLanes = Halves::kLanes;

  Halves low;
  Halves high;

  SplitWords() = default;
  HWY_INLINE SplitWords(Halves low_halves, Halves high_halves)
      : low(low_halves), high(high_halves) {}
  HWY_INLINE explicit SplitWords(uint64_t word)
      : low(static_cast<uint32_t>(word)), high(static_cast<uint32_t>(word >> 32U)) {}

  static HWY_INLINE SplitWords of(Words first, Words second) {
    return {pick_halves<false>(first, second), pick_halves<true>(first, second)};
  }

  // The two packs that `of` was given.
  HWY_INLINE std::array<Words, 2> joined() const { return join_halves(low, high); }

  // The same, after an odd number of multiplications.
  HWY_INLINE std::array<Words, 2> joined_from_swapped() const {
    const Words lows = same_lanes<uint64_t>(low);
    const Words highs = same_lanes<uint64_t>(high);
    const Words odd_lows = high_half(lows);
    return {join_low_halves(lows, highs), same_lanes<uint64_t, uint32_t>(hn::OddEven(
                                              high.raw, same_lanes<uint32_t>(odd_lows).raw))};
  }
};

HWY_INLINE SplitWords operator^(SplitWords a, SplitWords b) {
  return {a.low ^ b.low, a.high ^ b.high};
}

HWY_INLINE SplitWords high_half(SplitWords x) { return {x.high, Pack<uint32_t>(0)}; }

HWY_INLINE SplitWords join_low_halves(SplitWords low, SplitWords high) {
  return {low.low, high.low};
}

// The factor is the same in all lanes. The middle two of every four lanes come out swapped, since
// putting them back would cost as much as this form saves.
HWY_INLINE SplitWords multiply_low_halves(SplitWords x, SplitWords factor) {
  const auto even = same_lanes<uint64_t>(x.low);
  const auto by = same_lanes<uint64_t>(factor.low);
  SplitWords product =
      SplitWords::of(multiply_low_halves(even, by), multiply_low_halves(high_half(even), by));
#ifdef __x86_64__
  // Else GCC puts off picking the low halves for a whole round, and runs out of registers.
  asm("" : "+v"(product.low.raw.raw), "+v"(product.high.raw.raw));
#endif
  return product;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
