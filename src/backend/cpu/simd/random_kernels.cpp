#include <algorithm>
#include <cstring>

#include "backend/cpu/simd/split_words.h"
#include "backend/cpu/simd/storage.h"
#include "backend/cpu/simd/target.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

using math::kBlocksPerGroup;
using Words = Pack<uint64_t>;
using Blocks = math::PhiloxBlock<SplitWords>;

// Independent packs in flight, to hide the multiplier's latency, as far as the registers go.
constexpr int64_t kInterleaved = 2;

// The groups whose blocks' numbers have one high half.
constexpr int64_t kGroupsPerSpan = (int64_t{1} << 32) / kBlocksPerGroup;

using RoundKeys = std::array<std::array<SplitWords, 2>, Blocks::kRounds>;

HWY_INLINE void store_both(const std::array<Words, 2>& packs, uint64_t* to) {
  store(packs[0], to);
  store(packs[1], to + Words::kLanes);
}

// Makes `Packs` packs of blocks, the first of which is number `first` among those in `words`.
template <int64_t Packs>
HWY_INLINE void make_blocks(uint64_t* words, int64_t first, SplitWords numbers, uint64_t offset,
                            const RoundKeys& keys) {
  std::array<Blocks, Packs> blocks;
#pragma GCC unroll 4
  for (int64_t i = 0; i < Packs; ++i) {
    const Pack<uint32_t> steps(static_cast<uint32_t>(first + i * SplitWords::kLanes));
    blocks[i] = Blocks({numbers.low + steps, numbers.high}, offset);
  }
#pragma GCC unroll 10
  for (const auto& [first_key, second_key] : keys) {
#pragma GCC unroll 4
    for (Blocks& block : blocks) block.mix(first_key, second_key);
  }
  // Each half of a block is made from products of the other, so the second's lanes are always
  // swapped and the first's never. The second starts the same in all lanes.
#pragma GCC unroll 4
  for (int64_t i = 0; i < Packs; ++i) {
    uint64_t* to = words + math::first_word_of(first + i * SplitWords::kLanes);
    store_both(blocks[i].first_half().joined(), to);
    store_both(blocks[i].second_half().joined_from_swapped(), to + kBlocksPerGroup);
  }
}

// With only one counter word varying, much of the first rounds is the same for all blocks.
void philox_within_span(uint64_t* HWY_RESTRICT words, math::RandomKey key, int64_t first_group,
                        int64_t groups, const std::byte* prefetch, int64_t prefetch_bytes) {
  RoundKeys keys;
  for (uint32_t round = 0; round < Blocks::kRounds; ++round) {
    keys[round] = {SplitWords(Blocks::first_key(key.seed, round)),
                   SplitWords(Blocks::second_key(key.seed, round))};
  }
  const Words lower = Words(hn::Iota(Tag<uint64_t>{}, 0)) + Words(first_group * kBlocksPerGroup);
  const SplitWords numbers = SplitWords::of(lower, lower + Words(Words::kLanes));
  constexpr int64_t kAtOnce = kInterleaved * SplitWords::kLanes;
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

void philox(uint64_t* words, math::RandomKey key, int64_t first_group, int64_t groups,
            const std::byte* prefetch, int64_t prefetch_bytes) {
  for (int64_t done = 0, count = 0; done < groups; done += count) {
    count = std::min(groups - done, kGroupsPerSpan - (first_group + done) % kGroupsPerSpan);
    philox_within_span(words + done * math::kWordsPerGroup, key, first_group + done, count,
                       prefetch + done * prefetch_bytes, prefetch_bytes);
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
  const auto draw_one = [&](int64_t i) {
    out[i] = integers.value(
        static_cast<int64_t>(steps(first + i, [](const uint64_t* word) { return *word; })));
  };
  int64_t i = 0;
  for (; i < count && (first + i) % Words::kLanes != 0; ++i) draw_one(i);
  for (; i + Words::kLanes <= count; i += Words::kLanes) {
    store(integers.value(same_lanes<int64_t>(
              steps(first + i, [](const uint64_t* word) { return load(word); }))),
          out + i);
  }
  for (; i < count; ++i) draw_one(i);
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
