// The lane operations of math/lanes.h on Highway vectors, in what every Highway since 1.0.3 has.
#pragma once

#include <hwy/highway.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace foothill::cpu::FOOTHILL_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;

template <class T>
struct Mask {
  hn::Mask<Tag<T>> raw;

  HWY_INLINE friend Mask operator&&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
  HWY_INLINE friend Mask operator||(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }
  HWY_INLINE friend Mask operator!(Mask a) { return {hn::Not(a.raw)}; }
  HWY_INLINE friend bool any(Mask a) { return !hn::AllFalse(Tag<T>{}, a.raw); }
  HWY_INLINE friend bool all(Mask a) { return hn::AllTrue(Tag<T>{}, a.raw); }
};

template <class T>
struct Pack {
  using Lane = T;
  using Raw = hn::Vec<Tag<T>>;
  static constexpr int64_t kLanes = hn::MaxLanes(Tag<T>{});

  Raw raw;

  Pack() = default;
  HWY_INLINE Pack(Raw vector) : raw(vector) {}  // NOLINT(google-explicit-constructor)
  HWY_INLINE explicit Pack(T value) : raw(hn::Set(Tag<T>{}, value)) {}

  HWY_INLINE friend Pack operator+(Pack a, Pack b) { return hn::Add(a.raw, b.raw); }
  HWY_INLINE friend Pack operator-(Pack a, Pack b) { return hn::Sub(a.raw, b.raw); }
  HWY_INLINE friend Pack operator*(Pack a, Pack b) { return hn::Mul(a.raw, b.raw); }
  HWY_INLINE friend Pack operator/(Pack a, Pack b) { return hn::Div(a.raw, b.raw); }
  HWY_INLINE friend Pack operator&(Pack a, Pack b) { return hn::And(a.raw, b.raw); }
  HWY_INLINE friend Pack operator|(Pack a, Pack b) { return hn::Or(a.raw, b.raw); }
  HWY_INLINE friend Pack operator^(Pack a, Pack b) { return hn::Xor(a.raw, b.raw); }
  HWY_INLINE friend Pack operator>>(Pack a, int bits) { return hn::ShiftRightSame(a.raw, bits); }
  HWY_INLINE friend Mask<T> operator==(Pack a, Pack b) { return {hn::Eq(a.raw, b.raw)}; }
  // Highway's own is false for a NaN on some targets.
  HWY_INLINE friend Mask<T> operator!=(Pack a, Pack b) { return {hn::Not(hn::Eq(a.raw, b.raw))}; }
  HWY_INLINE friend Mask<T> operator<(Pack a, Pack b) { return {hn::Lt(a.raw, b.raw)}; }
  HWY_INLINE friend Mask<T> operator>(Pack a, Pack b) { return {hn::Gt(a.raw, b.raw)}; }
  HWY_INLINE friend Mask<T> operator>=(Pack a, Pack b) { return {hn::Ge(a.raw, b.raw)}; }

  HWY_INLINE friend Pack select(Mask<T> mask, Pack yes, Pack no) {
    return hn::IfThenElse(mask.raw, yes.raw, no.raw);
  }
  HWY_INLINE friend Pack abs(Pack x) { return hn::Abs(x.raw); }
  HWY_INLINE friend Pack floor(Pack x) { return hn::Floor(x.raw); }
  HWY_INLINE friend Pack trunc(Pack x) { return hn::Trunc(x.raw); }
  HWY_INLINE friend Pack flip_sign(Pack x, Pack sign) { return x ^ (sign & Pack(T{-0.0})); }
  HWY_INLINE friend Pack wrapping_add(Pack a, Pack b) { return a + b; }
};

template <class To, class From>
HWY_INLINE Pack<To> same_lanes(Pack<From> x) {
  return hn::BitCast(Tag<To>{}, x.raw);
}

template <class Function, class T, class... Packs>
HWY_INLINE Pack<T> each_lane(Function function, Pack<T> first, Packs... rest) {
  using Lanes = std::array<T, Pack<T>::kLanes>;
  const auto spill = [](Pack<T> pack) {
    Lanes lanes;
    hn::StoreU(pack.raw, Tag<T>{}, lanes.data());
    return lanes;
  };
  const auto apply = [&](const auto&... operands) {
    Lanes result;
    for (size_t i = 0; i < result.size(); ++i) result[i] = function(operands[i]...);
    return hn::LoadU(Tag<T>{}, result.data());
  };
  return apply(spill(first), spill(rest)...);
}

// These four are for 32-bit lanes.
template <class T>
HWY_INLINE Pack<double> lower_as_doubles(Pack<T> x) {
  return hn::PromoteTo(Tag<double>{}, hn::LowerHalf(hn::Half<Tag<T>>{}, x.raw));
}

template <class T>
HWY_INLINE Pack<double> upper_as_doubles(Pack<T> x) {
  return hn::PromoteTo(Tag<double>{}, hn::UpperHalf(hn::Half<Tag<T>>{}, x.raw));
}

template <class T>
HWY_INLINE Pack<T> from_doubles(Pack<double> lower, Pack<double> upper) {
  const hn::Half<Tag<T>> half;
  return hn::Combine(Tag<T>{}, hn::DemoteTo(half, upper.raw), hn::DemoteTo(half, lower.raw));
}

template <class Formula, class T, class... Packs>
HWY_INLINE Pack<T> in_double_halves(Formula formula, Pack<T> first, Packs... rest) {
  return from_doubles<T>(formula(lower_as_doubles(first), lower_as_doubles(rest)...),
                         formula(upper_as_doubles(first), upper_as_doubles(rest)...));
}

// From each 128 bits: the low (or high) halves of a's two words, and then those of b's.
template <bool High>
HWY_INLINE Pack<uint32_t> pick_halves(Pack<uint64_t> a, Pack<uint64_t> b) {
  using Floats = Pack<float>;
  const Floats::Raw first = same_lanes<float>(a).raw;
  const Floats::Raw second = same_lanes<float>(b).raw;
  // On wide vectors, Highway has this only with a second shuffle across the whole vector.
#if defined(__AVX512F__)
  const Floats::Raw picked{_mm512_shuffle_ps(first.raw, second.raw, High ? 0xDD : 0x88)};
#elif defined(__AVX2__)
  const Floats::Raw picked{_mm256_shuffle_ps(first.raw, second.raw, High ? 0xDD : 0x88)};
#else
  const Floats::Raw picked = High ? hn::ConcatOdd(Tag<float>{}, second, first)
                                  : hn::ConcatEven(Tag<float>{}, second, first);
#endif
  return same_lanes<uint32_t>(Floats(picked));
}

// Undoes pick_halves.
HWY_INLINE std::array<Pack<uint64_t>, 2> join_halves(Pack<uint32_t> low, Pack<uint32_t> high) {
  const Tag<uint32_t> lanes;
  return {same_lanes<uint64_t, uint32_t>(hn::InterleaveLower(lanes, low.raw, high.raw)),
          same_lanes<uint64_t, uint32_t>(hn::InterleaveUpper(lanes, low.raw, high.raw))};
}

template <class Formula, class... Packs>
HWY_INLINE Pack<int32_t> through_doubles(Formula formula, Pack<int32_t> first, Packs... rest) {
  // Around this number, the low half of a double counts whole numbers. That converts without the
  // shuffles across the vector that the conversion instructions need.
  const Pack<double> origin(0x1.8p52);
  constexpr uint32_t kOriginHighHalf = 0x43380000;
  const auto doubles = [&](Pack<int32_t> x, size_t half) {
    const auto biased = same_lanes<uint32_t>(x) ^ Pack<uint32_t>(0x80000000);
    return same_lanes<double>(join_halves(biased, Pack<uint32_t>(kOriginHighHalf))[half]) -
           Pack<double>(0x1.8p52 + 0x1p31);
  };
  const auto result = [&](size_t half) {
    return same_lanes<uint64_t>(formula(doubles(first, half), doubles(rest, half)...) + origin);
  };
  return same_lanes<int32_t>(pick_halves<false>(result(0), result(1)));
}

template <class Formula, class... Packs>
HWY_INLINE Pack<int64_t> through_doubles(Formula formula, Pack<int64_t> first, Packs... rest) {
  // Around this number, consecutive doubles are consecutive integers. That converts in two
  // instructions, also where the instruction set has no 64-bit conversion.
  const Pack<double> origin(0x1.8p52);
  const auto origin_bits = same_lanes<int64_t>(origin);
  const Pack<double> result = formula(same_lanes<double>(first + origin_bits) - origin,
                                      same_lanes<double>(rest + origin_bits) - origin...);
  return same_lanes<int64_t>(result + origin) - origin_bits;
}

template <class T>
HWY_INLINE Pack<T> minus_product(Pack<T> x, Pack<T> a, Pack<T> b) {
#if defined(__FMA__) || defined(__aarch64__)
  return hn::NegMulAdd(a.raw, b.raw, x.raw);
#else
  // Here Highway would round the product. A double holds the product of two floats.
  if constexpr (std::is_same_v<T, float>) {
    return in_double_halves([](auto z, auto c, auto d) { return z - c * d; }, x, a, b);
  } else {
    return each_lane([](T z, T c, T d) { return std::fma(-c, d, z); }, x, a, b);
  }
#endif
}

template <class T>
HWY_INLINE Pack<T> reciprocal(Pack<T> x) {
  return Pack<T>(1) / x;
}

#ifdef __AVX512F__
// Dividing 16 lanes takes longer than refining a 14-bit estimate once, and on Intel's CPUs twice.
// The narrower instruction sets' estimates are too rough for that, and their division is faster.
struct NewtonStep {
  Pack<float> error;
  Pack<float> refined;

  HWY_INLINE NewtonStep(Pack<float> x, Pack<float> estimate)
      : error(minus_product(Pack<float>(1), x, estimate)),
        refined(hn::MulAdd(error.raw, estimate.raw, estimate.raw)) {}
};

HWY_INLINE Pack<float> near_reciprocal(Pack<float> x) {
  const Pack<float> estimate = hn::ApproximateReciprocal(x.raw);
  const NewtonStep step(x, estimate);
  // For 0, an infinity and a NaN, the estimate is exact and the step is not.
  return select(step.error > Pack<float>(-1), step.refined, estimate);
}

// A step from within one unit rounds correctly (Markstein, 1990), unless it overflows, underflows,
// or x's mantissa is all ones, which leaves an error of exactly 2^-24.
HWY_INLINE Pack<float> reciprocal(Pack<float> x) {
  using Floats = Pack<float>;
  if (!__builtin_cpu_is("intel")) return Floats(1) / x;
  const NewtonStep step(x, NewtonStep(x, hn::ApproximateReciprocal(x.raw)).refined);
  const Floats size = abs(x);
  if (all(size > Floats(0x1p-125F) && size < Floats(0x1p125F) && step.error != Floats(0x1p-24F)))
      [[likely]] {
    return step.refined;
  }
  return Floats(1) / x;
}
#else
HWY_INLINE Pack<float> near_reciprocal(Pack<float> x) { return reciprocal(x); }
#endif

HWY_INLINE Pack<uint64_t> multiply_low_halves(Pack<uint64_t> a, Pack<uint64_t> b) {
  return hn::MulEven(same_lanes<uint32_t>(a).raw, same_lanes<uint32_t>(b).raw);
}

HWY_INLINE Pack<uint64_t> high_half(Pack<uint64_t> x) { return hn::ShiftRight<32>(x.raw); }

// What math/wide_multiply.h gives for plain numbers, from 32-bit pieces.
HWY_INLINE Pack<uint64_t> multiply_high(Pack<uint64_t> a, Pack<uint64_t> b) {
  const auto middle = multiply_low_halves(a >> 32, b) + (multiply_low_halves(a, b) >> 32);
  const auto other = multiply_low_halves(a, b >> 32) + (middle & Pack<uint64_t>(UINT32_MAX));
  return multiply_low_halves(a >> 32, b >> 32) + (middle >> 32) + (other >> 32);
}

HWY_INLINE Pack<uint64_t> multiply_low(Pack<uint64_t> a, Pack<uint64_t> b) {
  const auto crossed = multiply_low_halves(a >> 32, b) + multiply_low_halves(a, b >> 32);
  return multiply_low_halves(a, b) + Pack<uint64_t>(hn::ShiftLeft<32>(crossed.raw));
}

HWY_INLINE Pack<uint64_t> join_low_halves(Pack<uint64_t> low, Pack<uint64_t> high) {
  const Tag<uint32_t> halves;
  return hn::BitCast(Tag<uint64_t>{}, hn::OddEven(hn::Shuffle2301(hn::BitCast(halves, high.raw)),
                                                  hn::BitCast(halves, low.raw)));
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
