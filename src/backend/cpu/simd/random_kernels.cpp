#include <cstring>

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/simd/target.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

using math::kBlocksPerGroup;
using Words = Pack<uint64_t>;
using Blocks = math::PhiloxBlock<Words>;

// Independent packs in flight, to hide the multiplier's latency, as far as the registers go.
constexpr int64_t kInterleaved = Words::kLanes == 8 ? 4 : 2;

using RoundKeys = std::array<std::array<uint64_t, 2>, Blocks::kRounds>;

// Makes `Packs` packs of blocks, the first of which is number `first` among those in `words`.
template <int64_t Packs>
HWY_INLINE void make_blocks(uint64_t* words, int64_t first, Words numbers, uint64_t offset,
                            const RoundKeys& keys) {
  std::array<Blocks, Packs> blocks;
#pragma GCC unroll 4
  for (int64_t i = 0; i < Packs; ++i)
    blocks[i] = Blocks(numbers + Words(first + i * Words::kLanes), offset);
#pragma GCC unroll 10
  for (const auto& [first_key, second_key] : keys) {
#pragma GCC unroll 4
    for (Blocks& block : blocks) block.mix(Words(first_key), Words(second_key));
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < Packs; ++i) {
    uint64_t* to = words + math::first_word_of(first + i * Words::kLanes);
    store(blocks[i].first_half(), to);
    store(blocks[i].second_half(), to + kBlocksPerGroup);
  }
}

void philox(uint64_t* words, math::RandomKey key, int64_t first_group, int64_t groups,
            const std::byte* prefetch, int64_t prefetch_bytes) {
  RoundKeys keys;
  for (uint32_t round = 0; round < Blocks::kRounds; ++round) {
    keys[round] = {Blocks::first_key(key.seed, round), Blocks::second_key(key.seed, round)};
  }
  const Words numbers = Words(hn::Iota(Tag<uint64_t>{}, 0)) + Words(first_group * kBlocksPerGroup);
  constexpr int64_t kAtOnce = kInterleaved * Words::kLanes;
  const int64_t block_bytes = prefetch_bytes / kBlocksPerGroup;
  int64_t block = 0;
  for (; block + kAtOnce <= groups * kBlocksPerGroup; block += kAtOnce) {
    prefetch_run(prefetch, block * block_bytes, kAtOnce * block_bytes);
    make_blocks<kInterleaved>(words, block, numbers, key.offset, keys);
  }
  if constexpr (kAtOnce > kBlocksPerGroup) {
    if (block < groups * kBlocksPerGroup)
      make_blocks<kInterleaved / 2>(words, block, numbers, key.offset, keys);
  }
}

template <class Bits>
HWY_INLINE Bits bits_of_draw(const uint64_t* words, int64_t draw) {
  Bits bits;
  std::memcpy(&bits, reinterpret_cast<const std::byte*>(words) + draw * sizeof bits, sizeof bits);
  return bits;
}

template <class T>
void draw_from_32_bits(void* out_bytes, const uint64_t* words, int64_t first, int64_t count,
                       const math::UniformIntegers& distribution) {
  T* HWY_RESTRICT out = static_cast<T*>(out_bytes);
  const math::UniformIntegers integers = distribution;  // A copy, which the stores cannot alias.
  for (int64_t i = 0; i < count; ++i) {
    out[i] = integers.value(
        static_cast<T>(integers.steps_from_32(bits_of_draw<uint32_t>(words, first + i))));
  }
}

// `steps(draw, fetch)` reads its words with `fetch`, which gives one word or a pack of them. Packs
// start at multiples of their width, and so never straddle two groups.
template <class Steps>
HWY_INLINE void draw_wide(int64_t* out, int64_t first, int64_t count,
                          const math::UniformIntegers& integers, const Steps& steps) {
  for (int64_t i = 0; i < count;) {
    if ((first + i) % Words::kLanes != 0 || i + Words::kLanes > count) [[unlikely]] {
      out[i] = integers.value(
          static_cast<int64_t>(steps(first + i, [](const uint64_t* word) { return *word; })));
      ++i;
      continue;
    }
    store(integers.value(same_lanes<int64_t>(
              steps(first + i, [](const uint64_t* word) { return load(word); }))),
          out + i);
    i += Words::kLanes;
  }
}

void draw_i64(void* out_bytes, const uint64_t* words, int64_t first, int64_t count,
              const math::UniformIntegers& distribution) {
  auto* out = static_cast<int64_t*>(out_bytes);
  const math::UniformIntegers integers = distribution;
  switch (integers.bits_per_draw()) {
    case 32: return draw_from_32_bits<int64_t>(out, words, first, count, integers);
    case 64:
      return draw_wide(out, first, count, integers, [&](int64_t draw, auto fetch) {
        return integers.steps_from_64(fetch(words + draw));
      });
    default:
      return draw_wide(out, first, count, integers, [&](int64_t draw, auto fetch) {
        const uint64_t* low = words + math::first_word_of(draw);
        return integers.steps_from_128(fetch(low), fetch(low + kBlocksPerGroup));
      });
  }
}

template <class T, class Bits>
void draw_reals(void* out_bytes, const uint64_t* words, int64_t first, int64_t count,
                const math::UniformReals& distribution) {
  T* HWY_RESTRICT out = static_cast<T*>(out_bytes);
  const math::UniformReals reals = distribution;  // A copy, which the stores cannot alias.
  for (int64_t i = 0; i < count; ++i) out[i] = reals.value(bits_of_draw<Bits>(words, first + i));
}

}  // namespace

void add_random_kernels(Kernels& kernels) {
  kernels.philox = philox;
  kernels.draw_i32 = draw_from_32_bits<int32_t>;
  kernels.draw_i64 = draw_i64;
  kernels.draw_f32 = draw_reals<float, uint32_t>;
  kernels.draw_f64 = draw_reals<double, uint64_t>;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
