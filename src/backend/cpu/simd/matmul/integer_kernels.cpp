// Products of f16 rows with 8-bit or 4-bit weights. Each group of a row is scaled by a power of two
// and rounded to 16-bit integers, which multiply twice as fast as floats and add up exactly.
//
// Weights are read as 16-bit words. Shifts take out the first weight of every word, or the second,
// and so on: a plane. A group of x is put into the same order, so that weights need no shuffling.
#include <cstring>

#include "backend/cpu/simd/matmul/blocks.h"
#include "backend/cpu/simd/matmul/parts.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

constexpr int64_t kGroup = kIntegerGroup;
constexpr int64_t kPairs = kGroup / 2;

template <int Bits>
constexpr int kPlanes = 16 / Bits;
template <int Bits>
constexpr int64_t kGroupBytes = kGroup* Bits / 8;

template <int Bits, class V>
HWY_INLINE std::array<V, kPlanes<Bits>> planes_of(V words) {
  if constexpr (Bits == 8) {
    return {hn::ShiftRight<8>(hn::ShiftLeft<8>(words)), hn::ShiftRight<8>(words)};
  } else {
    return {hn::ShiftRight<12>(hn::ShiftLeft<12>(words)),
            hn::ShiftRight<12>(hn::ShiftLeft<8>(words)),
            hn::ShiftRight<12>(hn::ShiftLeft<4>(words)), hn::ShiftRight<12>(words)};
  }
}

// Rounding x

using EightWords = hn::FixedTag<int16_t, 8>;

HWY_INLINE hn::Vec<EightWords> round_eight(const Half* from, float factor) {
  const hn::CappedTag<float, 8> floats;
  const hn::Rebind<int16_t, decltype(floats)> words;
  const hn::RebindToSigned<decltype(floats)> integers;
  const auto round = [&](const Half* first) {
    // Around this number, floats count whole numbers.
    const auto origin = hn::Set(floats, 0x1.8p23F);
    const auto sum = hn::MulAdd(load_lanes(floats, first), hn::Set(floats, factor), origin);
    return hn::DemoteTo(words, hn::Sub(hn::BitCast(integers, sum), hn::BitCast(integers, origin)));
  };
#ifdef __AVX2__
  return round(from);
#else
  return hn::Combine(EightWords{}, round(from + 4), round(from));
#endif
}

// Returns the exponent's field of the largest value.
template <int Bits>
HWY_INLINE int round_group(int16_t* out, int64_t plane_pitch, float& scale, const Half* x) {
  const EightWords words;
  const hn::FixedTag<int32_t, 4> pairs;
  auto largest = hn::Zero(words);
  for (int64_t i = 0; i < kGroup; i += 8) {
    const auto bits = hn::LoadU(words, reinterpret_cast<const int16_t*>(x + i));
    largest = hn::Max(largest, hn::And(bits, hn::Set(words, 0x7C00)));
  }
  largest = hn::Max(largest, hn::BitCast(words, hn::ShiftLeft<16>(hn::BitCast(pairs, largest))));
  const int exponent = hn::GetLane(hn::MaxOfLanes(pairs, hn::BitCast(pairs, largest))) >> 26;
  // All values are below 2^(exponent - 14), which becomes 2^15.
  const auto power_of_two = [](int power) { return std::bit_cast<float>((127 + power) << 23); };
  scale = power_of_two(exponent - 29);
  std::array<hn::Vec<EightWords>, 4> v;
  for (int64_t i = 0; i < 4; ++i) v[i] = round_eight(x + 8 * i, power_of_two(29 - exponent));
#pragma GCC unroll 2
  for (int planes = 1; planes < kPlanes<Bits>; planes *= 2) {
    v = {hn::ConcatEven(words, v[1], v[0]), hn::ConcatEven(words, v[3], v[2]),
         hn::ConcatOdd(words, v[1], v[0]), hn::ConcatOdd(words, v[3], v[2])};
  }
  constexpr int64_t kEach = 4 / kPlanes<Bits>;
  for (int64_t i = 0; i < 4; ++i)
    hn::StoreU(v[i], words, out + i / kEach * plane_pitch + i % kEach * 8);
  return exponent;
}

constexpr int kExponentOfInfinity = 31;

// Each plane holds its part of every group.
template <int Bits>
bool round_row(IntegerRows out, const Half* x, int64_t groups) {
  constexpr int64_t kPart = kGroup / kPlanes<Bits>;
  int exponent = 0;
  for (int64_t g = 0; g < groups; ++g) {
    exponent = std::max(exponent, round_group<Bits>(out.values + g * kPart, groups * kPart,
                                                    out.scales[g], x + g * kGroup));
  }
  return exponent < kExponentOfInfinity;
}

constexpr int64_t kLanes = Pack<int32_t>::kLanes;
constexpr int64_t kTileVectors = 2;
constexpr int64_t kTileColumns = kTileVectors * kLanes;

// The rows take turns, a group at a time. The last row stands in for missing ones.
template <int Bits>
bool round_tile(IntegerRows out, const Block& x, int64_t rows, int64_t groups) {
  int exponent = 0;
  for (int64_t r = 0; r < kTileRows; ++r) {
    const Half* row = row_of<Half>(x, std::min(r, rows - 1));
    for (int64_t g = 0; g < groups; ++g) {
      const int64_t place = g * kTileRows + r;
      exponent =
          std::max(exponent, round_group<Bits>(out.values + place * kGroup, kGroup / kPlanes<Bits>,
                                               out.scales[place], row + g * kGroup));
    }
  }
  return exponent < kExponentOfInfinity;
}

// One row

// Memory sets the pace here, so wider vectors would gain nothing.
using RowLanes = hn::CappedTag<int32_t, 8>;
using RowFloats = hn::RebindToFloat<RowLanes>;

HWY_INLINE void multiply_scales(float* out, const Half* a, const float* b, int64_t count) {
  const RowFloats floats;
  constexpr int64_t kStep = hn::MaxLanes(RowFloats{});
  if (count < kStep) {
    for (int64_t i = 0; i < count; ++i) out[i] = widen(a[i]) * b[i];
    return;
  }
  for (int64_t next = 0; next < count; next += kStep) {
    const int64_t i = std::min(next, count - kStep);
    hn::StoreU(hn::Mul(load_lanes(floats, a + i), hn::LoadU(floats, b + i)), floats, out + i);
  }
}

// The sums of the products of one vector of weights.
template <int Bits, class D>
HWY_INLINE auto sums_of_vector(D lanes, const uint8_t* weights, const int16_t* x,
                               int64_t plane_pitch) {
  const WordsOf<D> words;
  const auto planes =
      planes_of<Bits>(hn::BitCast(words, hn::LoadU(hn::Repartition<uint8_t, D>{}, weights)));
  auto sums = hn::Zero(lanes);
#pragma GCC unroll 4
  for (int p = 0; p < kPlanes<Bits>; ++p) {
    sums = hn::Add(sums, multiply_pairs(lanes, planes[p], hn::LoadU(words, x + p * plane_pitch)));
  }
  return hn::ConvertTo(hn::RebindToFloat<D>{}, sums);
}

template <int Bits, class D = RowLanes>
void dot_columns(float* out, IntegerRows x, const QuantizedColumns& columns, float* spare) {
  using Floats = hn::RebindToFloat<D>;
  const D lanes;
  const Floats floats;
  constexpr int64_t kVectorBytes = hn::MaxLanes(D{}) * sizeof(int32_t);
  constexpr bool kHoldsTwoGroups = kVectorBytes > kGroupBytes<Bits>;
  const int64_t groups = columns.groups;
  const auto bytes = static_cast<uint64_t>(groups * kGroupBytes<Bits>);
  const auto plane_pitch = static_cast<int64_t>(bytes / 2);
  const Quarters quarters(columns.count);
  for (int64_t tile = 0; tile < quarters.length; ++tile) {
    std::array<const uint8_t*, 4> weights;
    std::array<hn::Vec<Floats>, 4> sums;
#pragma GCC unroll 4
    for (int64_t c = 0; c < 4; ++c) {
      const int64_t column = quarters.column(tile, c);
      const Half* scales = columns.scales + column * columns.scale_pitch;
      weights[c] = columns.weights + column * columns.weight_pitch;
      prefetch_run(scales, kQuarterAhead / kGroupBytes<Bits> + 2 * groups, groups);
      multiply_scales(spare + c * groups, scales, x.scales, groups);
      sums[c] = hn::Zero(floats);
    }
    uint64_t byte = 0;
    for (; byte + kVectorBytes <= bytes; byte += kVectorBytes) {
#pragma GCC unroll 4
      for (int64_t c = 0; c < 4; ++c) {
        // Columns usually follow each other.
        prefetch_element(weights[c], static_cast<int64_t>(byte) + kQuarterAhead);
        const float* scale = spare + c * groups + byte / kGroupBytes<Bits>;
        auto factors = hn::Set(floats, scale[0]);
        if constexpr (kHoldsTwoGroups) {
          factors = hn::ConcatUpperLower(floats, hn::Set(floats, scale[1]), factors);
        }
        sums[c] = hn::MulAdd(
            sums_of_vector<Bits>(lanes, weights[c] + byte, x.values + byte / 2, plane_pitch),
            factors, sums[c]);
      }
    }
    if constexpr (kHoldsTwoGroups) {
      if (byte < bytes) {
#pragma GCC unroll 4
        for (int64_t c = 0; c < 4; ++c) {
          const auto last = sums_of_vector<Bits>(hn::Half<D>{}, weights[c] + byte,
                                                 x.values + byte / 2, plane_pitch);
          const auto scaled =
              hn::Mul(last, hn::Set(hn::Half<Floats>{}, spare[(c + 1) * groups - 1]));
          sums[c] = hn::Add(sums[c], hn::ZeroExtendVector(floats, scaled));
        }
      }
    }
    store_totals(floats, sums, out, quarters, tile);
  }
}

// Many rows

// One group of a panel. Its columns lie across the lanes.
struct PanelGroup {
  std::array<float, kTileColumns> scales;
  std::array<std::array<int16_t, 2 * kTileColumns>, kPairs> pairs;
};

// Takes each 128 bits from every fourth column.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D bytes, const uint8_t* const* columns, int64_t offset) {
  if constexpr (hn::MaxLanes(D{}) == 16) {
    return hn::LoadU(bytes, *columns + offset);
  } else {
    const hn::Half<D> half;
    return hn::Combine(bytes, load_blocks(half, columns + hn::MaxLanes(half) / 4, offset),
                       load_blocks(half, columns, offset));
  }
}

template <int Bits>
void unpack_panel(std::byte* panel_bytes, const QuantizedColumns& columns) {
  auto* panel = reinterpret_cast<PanelGroup*>(panel_bytes);
  const Tag<int32_t> lanes;
  const Tag<int16_t> words;
  const int64_t groups = columns.groups;
  std::array<const uint8_t*, kTileColumns> weights;
  for (int64_t c = 0; c < kTileColumns; ++c) {
    const int64_t column = std::min(c, columns.count - 1);
    weights[c] = columns.weights + column * columns.weight_pitch;
    // They wait where the weights will go.
    const Half* scales = columns.scales + column * columns.scale_pitch;
    for (int64_t g = 0; g < groups; ++g)
      std::memcpy(&panel[g].pairs[0][c], scales + g, sizeof(Half));
  }
  for (int64_t g = 0; g < groups; ++g) {
    PanelGroup& group = panel[g];
    constexpr int64_t kBytes = kTileColumns * kGroupBytes<Bits>;
    prefetch_run<Cache::kSecondLevel>(columns.weights, (groups + g) * kBytes, kBytes);
    prefetch_element<Cache::kSecondLevel>(columns.scales, (groups + g) * kTileColumns);
    for (int64_t c = 0; c < kTileColumns; c += kLanes) {
      store(load(reinterpret_cast<const Half*>(&group.pairs[0][c])), &group.scales[c]);
    }
    for (int64_t c = 0; c < kTileColumns; c += kLanes) {
      for (int64_t byte = 0; byte < kGroupBytes<Bits>; byte += 16) {
        const auto from = [&](int64_t column) {
          return hn::BitCast(lanes, load_blocks(Tag<uint8_t>{}, &weights[c + column],
                                                g * kGroupBytes<Bits> + byte));
        };
        const auto turned = transpose_blocks(lanes, {from(0), from(1), from(2), from(3)});
#pragma GCC unroll 4
        for (int64_t i = 0; i < 4; ++i) {
          const auto planes = planes_of<Bits>(hn::BitCast(words, turned[i]));
#pragma GCC unroll 4
          for (int p = 0; p < kPlanes<Bits>; ++p) {
            hn::StoreU(planes[p], words,
                       &group.pairs[p * kPairs / kPlanes<Bits> + byte / 4 + i][2 * c]);
          }
        }
      }
    }
  }
}

void multiply_tile(float* out, int64_t pitch, IntegerRows x, const std::byte* panel_bytes,
                   int64_t groups) {
  const auto* panel = reinterpret_cast<const PanelGroup*>(panel_bytes);
  const Tag<int32_t> lanes;
  const Tag<int16_t> words;
  const Tag<float> floats;
  for (int64_t r = 0; r < kTileRows; ++r) std::fill_n(out + r * pitch, kTileColumns, 0.0F);
  for (; groups > 0; --groups, ++panel, x.values += kTileRows * kGroup, x.scales += kTileRows) {
    std::array<std::array<hn::Vec<Tag<int32_t>>, kTileVectors>, kTileRows> sums;
#pragma GCC unroll 16
    for (int64_t pair = 0; pair < kPairs; ++pair) {
      std::array<hn::Vec<Tag<int16_t>>, kTileVectors> weights;
      for (int64_t v = 0; v < kTileVectors; ++v) {
        weights[v] = hn::LoadU(words, &panel->pairs[pair][2 * v * kLanes]);
      }
#pragma GCC unroll 8
      for (int64_t r = 0; r < kTileRows; ++r) {
        // As a float, since AMD's CPUs broadcast those without an arithmetic unit.
        float both = 0;
        std::memcpy(&both, x.values + r * kGroup + 2 * pair, sizeof(both));
        const auto left = hn::BitCast(words, hn::Set(floats, both));
#pragma GCC unroll 2
        for (int64_t v = 0; v < kTileVectors; ++v) {
          const auto products = multiply_pairs(lanes, left, weights[v]);
          sums[r][v] = pair == 0 ? products : hn::Add(sums[r][v], products);
          settle(sums[r][v]);
        }
      }
    }
#pragma GCC unroll 8
    for (int64_t r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 2
      for (int64_t v = 0; v < kTileVectors; ++v) {
        float* total = out + r * pitch + v * kLanes;
        const Pack<float> factors = load(&panel->scales[v * kLanes]) * Pack<float>(x.scales[r]);
        hn::StoreU(hn::MulAdd(hn::ConvertTo(floats, sums[r][v]), factors.raw, load(total).raw),
                   floats, total);
      }
    }
  }
}

template <int Bits>
constexpr IntegerKernels kKernels{round_row<Bits>,    round_tile<Bits>, dot_columns<Bits>,
                                  kTileRows,          kTileColumns,     sizeof(PanelGroup),
                                  unpack_panel<Bits>, multiply_tile};

}  // namespace

void add_integer_kernels(MatmulKernels& kernels) {
  kernels.bytes = kKernels<8>;
  kernels.nibbles = kKernels<4>;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
