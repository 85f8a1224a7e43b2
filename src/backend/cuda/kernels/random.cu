#include "backend/cuda/kernels/elementwise.cuh"
#include "backend/cuda/kernels/primitives.h"

namespace foothill::cuda {
namespace {

using math::kBlocksPerGroup;
using math::UniformIntegers;
using math::UniformReals;

struct Seeding {
  math::RandomKey key;
  const uint64_t* seed;  // Null, or in device memory with the offset.
  const uint64_t* offset;

  __device__ math::RandomKey read() const {
    return seed == nullptr ? key : math::RandomKey{*seed, key.offset + *offset};
  }
};

// The value of `Bits` bits, which start with `low`.
template <int Bits>
__device__ int64_t draw(const UniformIntegers& integers, uint64_t low, uint64_t high = 0) {
  const uint64_t steps = Bits == 32   ? integers.steps_from_32(static_cast<uint32_t>(low))
                         : Bits == 64 ? integers.steps_from_64(low)
                                      : integers.steps_from_128(low, high);
  return integers.value(static_cast<int64_t>(steps));
}

template <int Bits>
__device__ auto draw(const UniformReals& reals, uint64_t low) {
  return reals.value(static_cast<std::conditional_t<Bits == 32, uint32_t, uint64_t>>(low));
}

// Any one element, at the price of a block of its own.
template <int Bits, class Distribution>
struct DrawOne {
  Seeding seeding;
  Distribution distribution;
  int64_t first;

  __device__ auto operator()(Position position) const {
    const auto number = static_cast<uint64_t>(first + position.value);
    if constexpr (Bits == 128) {
      const auto block = math::philox(seeding.read(), number);
      return draw<Bits>(distribution, block.first_half(), block.second_half());
    } else {
      const uint64_t word = number / (64 / Bits);
      const uint64_t group = word / math::kWordsPerGroup;
      const auto block =
          math::philox(seeding.read(), group * kBlocksPerGroup + word % kBlocksPerGroup);
      const uint64_t bits =
          (word & kBlocksPerGroup) == 0 ? block.first_half() : block.second_half();
      return draw<Bits>(distribution, bits >> (number % (64 / Bits) * Bits));
    }
  }
};

// Whole groups of a dense output. A thread makes a few neighbouring blocks, and uses all of their
// bits.
template <class T, int Bits, class Distribution>
struct DrawPackets {
  static constexpr int kMaxThreads = kUsualThreads;
  static constexpr int kWidth = kPacketWidth<T>;
  static constexpr int kDrawsPerWord = Bits == 32 ? 2 : 1;
  static constexpr int kBlocks = kWidth / kDrawsPerWord;
  static_assert(kBlocksPerGroup % kBlocks == 0);

  T* out;
  int64_t groups;
  Seeding seeding;
  Distribution distribution;

  int64_t threads() const { return groups * (kBlocksPerGroup / kBlocks); }

  __device__ void operator()(int64_t grid_block) const {
    const int64_t first = item_number(grid_block) * kBlocks;
    if (first >= groups * kBlocksPerGroup) return;
    const math::RandomKey key = seeding.read();
    std::array<Packet<T, kWidth>, 2> halves{};
    FOOTHILL_UNROLL
    for (int b = 0; b < kBlocks; ++b) {
      const auto block = math::philox(key, first + b);
      if constexpr (Bits == 128) {
        halves[0].set(b,
                      cast<T>(draw<Bits>(distribution, block.first_half(), block.second_half())));
      } else {
        FOOTHILL_UNROLL
        for (int d = 0; d < kDrawsPerWord; ++d) {
          const int lane = b * kDrawsPerWord + d;
          halves[0].set(lane, cast<T>(draw<Bits>(distribution, block.first_half() >> d * 32)));
          halves[1].set(lane, cast<T>(draw<Bits>(distribution, block.second_half() >> d * 32)));
        }
      }
    }
    if constexpr (Bits == 128) {
      store(halves[0], first);
    } else {
      store(halves[0], math::first_word_of(first) * kDrawsPerWord);
      store(halves[1], (math::first_word_of(first) + kBlocksPerGroup) * kDrawsPerWord);
    }
  }

  __device__ void store(const Packet<T, kWidth>& packet, int64_t position) const {
    *reinterpret_cast<Packet<T, kWidth>*>(out + position) = packet;
  }
};

// The outputs that a distribution's draws of each width can have. Integers wrap, so unsigned ones
// stand for all.
constexpr DTypeSet kFrom128Bits{DType::kU64, DType::kBF16, DType::kF32, DType::kF64};
constexpr DTypeSet kFrom64Bits = kFrom128Bits | DTypeSet{DType::kU32, DType::kF16};
constexpr DTypeSet kFrom32Bits = kFrom64Bits | DTypeSet{DType::kU8, DType::kU16};
constexpr DTypeSet kDoubles{DType::kF64};

template <int Bits, class Drawn, const DTypeSet& Outputs, class Distribution>
void fill(const Machine& machine, const Operand& out, const Seeding& seeding,
          const Distribution& distribution) {
  constexpr int64_t kDrawsPerGroup = math::kWordsPerGroup * 64 / Bits;
  const auto draw_each = [&](const Operand& part, int64_t first) {
    for_each_element<false, Drawn, Position>(
        machine, {&part, 1}, DrawOne<Bits, Distribution>{seeding, distribution, first});
  };
  const DType stored = kFloats.contains(out.dtype) ? out.dtype : moved_as(out.dtype);
  if (!out.layout->is_row_major() || reinterpret_cast<uintptr_t>(out.data) % kPacketBytes != 0 ||
      !Outputs.contains(stored)) {
    return draw_each(out, 0);
  }
  const int64_t groups = out.count() / kDrawsPerGroup;
  visit_among<Outputs>(stored, [&]<class T>(std::type_identity<T>) {
    const DrawPackets<T, Bits, Distribution> kernel{reinterpret_cast<T*>(out.data), groups, seeding,
                                                    distribution};
    launch(machine, Grid::covering(kernel.threads()), kernel);
  });
  const int64_t done = groups * kDrawsPerGroup;
  const Layout rest = Layout::row_major({out.count() - done});
  draw_each({out.at(done), out.dtype, &rest}, done);
}

}  // namespace

void run(const Machine& machine, const Random& random, Operands operands) {
  const Operand& out = operands[Random::kOut];
  Seeding seeding{random.key, nullptr, nullptr};
  if (operands[Random::kSeed]) {
    seeding.seed = reinterpret_cast<const uint64_t*>(operands[Random::kSeed].data);
    seeding.offset = reinterpret_cast<const uint64_t*>(operands[Random::kOffset].data);
  }
  if (const auto* reals = std::get_if<UniformReals>(&random.distribution)) {
    if (out.dtype == DType::kF64) return fill<64, double, kDoubles>(machine, out, seeding, *reals);
    return fill<32, float, kFloatsUpTo32>(machine, out, seeding, *reals);
  }
  const auto& integers = std::get<UniformIntegers>(random.distribution);
  switch (integers.bits_per_draw()) {
    case 32: return fill<32, int64_t, kFrom32Bits>(machine, out, seeding, integers);
    case 64: return fill<64, int64_t, kFrom64Bits>(machine, out, seeding, integers);
    default: return fill<128, int64_t, kFrom128Bits>(machine, out, seeding, integers);
  }
}

}  // namespace foothill::cuda
