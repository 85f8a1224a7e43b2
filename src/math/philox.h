// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and the stream of docs/reference/random.md.
#pragma once

#include <cstdint>

#include "math/lanes.h"

namespace foothill::math {

struct RandomKey {
  uint64_t seed;
  uint64_t offset;
};

// A group is this many blocks. Its words are their first halves, and then their second halves.
inline constexpr int64_t kBlocksPerGroup = 16;
inline constexpr int64_t kWordsPerGroup = 2 * kBlocksPerGroup;

// Where a block's first half lies among the words.
FOOTHILL_PORTABLE int64_t first_word_of(int64_t block) {
  return block + (block & -kBlocksPerGroup);
}

// One block in each 64-bit lane of V. The four 32-bit words lie in the low halves of x0 to x3, and
// the high halves are left as they fall, which saves masking in every round.
template <class V>
class PhiloxBlock {
 public:
  static constexpr uint32_t kRounds = 10;

  PhiloxBlock() = default;
  FOOTHILL_PORTABLE PhiloxBlock(V number, uint64_t offset)
      : x0_(number), x1_(high_half(number)), x2_(offset), x3_(offset >> 32U) {}

  static FOOTHILL_PORTABLE uint64_t first_key(uint64_t seed, uint32_t round) {
    return seed + round * uint64_t{0x9E3779B9};
  }
  static FOOTHILL_PORTABLE uint64_t second_key(uint64_t seed, uint32_t round) {
    return (seed >> 32U) + round * uint64_t{0xBB67AE85};
  }

  FOOTHILL_PORTABLE void mix(V first_key, V second_key) {
    const V first = multiply_low_halves(x0_, V(0xD2511F53));
    const V second = multiply_low_halves(x2_, V(0xCD9E8D57));
    x0_ = high_half(second) ^ x1_ ^ first_key;
    x1_ = second;
    x2_ = high_half(first) ^ x3_ ^ second_key;
    x3_ = first;
  }

  FOOTHILL_PORTABLE V first_half() const { return join_low_halves(x0_, x1_); }
  FOOTHILL_PORTABLE V second_half() const { return join_low_halves(x2_, x3_); }

 private:
  V x0_, x1_, x2_, x3_;
};

FOOTHILL_PORTABLE PhiloxBlock<uint64_t> philox(RandomKey key, uint64_t number) {
  using Block = PhiloxBlock<uint64_t>;
  Block block(number, key.offset);
  for (uint32_t round = 0; round < Block::kRounds; ++round) {
    block.mix(Block::first_key(key.seed, round), Block::second_key(key.seed, round));
  }
  return block;
}

}  // namespace foothill::math
