#include <algorithm>
#include <cstring>

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/simd/target.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

using math::kBlocksPerGroup;
using math::kWordsPerGroup;
using Words = Pack<uint64_t>;
using Blocks = math::PhiloxBlock<Words>;

// Independent packs in flight, to hide the multiplier's latency.
constexpr int64_t kInterleaved = 2;
static_assert(kBlocksPerGroup % (kInterleaved * Words::kLanes) == 0);

void philox(uint64_t* HWY_RESTRICT words, math::RandomKey key, int64_t first_group, int64_t groups,
            const std::byte* prefetch, int64_t prefetch_bytes) {
  std::array<std::array<Words, 2>, Blocks::kRounds> keys;
  for (uint32_t round = 0; round < Blocks::kRounds; ++round) {
    keys[round] = {Blocks::first_key(key.seed, round), Blocks::second_key(key.seed, round)};
  }
  Words numbers = Words(hn::Iota(Tag<uint64_t>{}, 0)) + Words(first_group * kBlocksPerGroup);
  for (int64_t group = 0; group < groups; ++group, words += kWordsPerGroup) {
    for (int64_t byte = 0; byte < prefetch_bytes; byte += kCacheLine) {
      __builtin_prefetch(prefetch + group * prefetch_bytes + byte);
    }
    for (int64_t first = 0; first < kBlocksPerGroup; first += kInterleaved * Words::kLanes) {
      std::array<Blocks, kInterleaved> blocks;
      for (Blocks& block : blocks) {
        block = Blocks(numbers, key.offset);
        numbers = numbers + Words(Words::kLanes);
      }
#pragma GCC unroll 10
      for (const auto& [first_key, second_key] : keys) {
        for (Blocks& block : blocks) block.mix(first_key, second_key);
      }
      for (int64_t i = 0; i < kInterleaved; ++i) {
        store(blocks[i].first_half(), words + first + i * Words::kLanes);
        store(blocks[i].second_half(), words + kBlocksPerGroup + first + i * Words::kLanes);
      }
    }
  }
}

template <class Bits>
HWY_INLINE Bits bits_of_draw(const uint64_t* words, int64_t draw) {
  Bits bits;
  std::memcpy(&bits, reinterpret_cast<const std::byte*>(words) + draw * sizeof bits, sizeof bits);
  return bits;
}

template <class T, class Bits>
void draw_from_words(T* HWY_RESTRICT out, const uint64_t* words, int64_t first, int64_t count,
                     math::UniformIntegers integers) {
  for (int64_t i = 0; i < count; ++i) {
    out[i] = integers.value<T>(integers.step(bits_of_draw<Bits>(words, first + i)));
  }
}

template <class T>
void draw_from_blocks(T* HWY_RESTRICT out, const uint64_t* words, int64_t first, int64_t count,
                      math::UniformIntegers integers) {
  for (int64_t block = first; block < first + count; ++block) {
    const int64_t word = block + (block & -kBlocksPerGroup);
    *out++ = integers.value<T>(integers.step(words[word], words[word + kBlocksPerGroup]));
  }
}

template <class T>
void draw_integers(void* out_bytes, const uint64_t* words, int64_t first, int64_t count,
                   const math::UniformIntegers& integers) {
  T* out = static_cast<T*>(out_bytes);
  switch (integers.bits_per_draw()) {
    case 32: return draw_from_words<T, uint32_t>(out, words, first, count, integers);
    case 64: return draw_from_words<T, uint64_t>(out, words, first, count, integers);
    default: return draw_from_blocks(out, words, first, count, integers);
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
  kernels.draw_i32 = draw_integers<int32_t>;
  kernels.draw_i64 = draw_integers<int64_t>;
  kernels.draw_f32 = draw_reals<float, uint32_t>;
  kernels.draw_f64 = draw_reals<double, uint64_t>;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
