// Element types: conversions, promotion, limits and scalars.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/limits.h"
#include "base/scalar.h"
#include "internal/tensor.h"

namespace foothill::test {
namespace {

using enum DType;

template <class Narrow, class T>
void expect_rounded_once(T value) {
  const Narrow result = narrow<Narrow>(round_to_odd(value));
  if (same_number(decode(kDTypeOf<Narrow>, &result).real, rounded(kDTypeOf<Narrow>, value))) return;
  ADD_FAILURE() << std::hexfloat << value << " becomes " << std::hex << result.bits;
}

// A tie, and the nearest values that are none.
template <class Narrow, class T>
void expect_tie_rounded_once(Exact tie) {
  const auto value = static_cast<T>(tie);
  expect_rounded_once<Narrow>(value);
  if constexpr (std::is_integral_v<T>) {
    expect_rounded_once<Narrow>(value - 1);
    expect_rounded_once<Narrow>(value + 1);
  } else {
    expect_rounded_once<Narrow>(std::nextafter(value, T{0}));
    expect_rounded_once<Narrow>(std::nextafter(value, value * 2));
  }
}

template <class Narrow>
void expect_exact_conversions() {
  const Tensor values = Tensor::every_value(kDTypeOf<Narrow>);
  for (int64_t bits = 0; bits < values.count() && !testing::Test::HasFailure(); ++bits) {
    const Narrow element{static_cast<uint16_t>(bits)};
    const Exact value = values.get(bits).real;
    EXPECT_TRUE(same_number(widen(element), value)) << bits;
    EXPECT_EQ(is_nan(element), std::isnan(value)) << bits;
    expect_rounded_once<Narrow>(widen(element));
    if (!std::isfinite(value)) continue;
    const Exact tie = value + std::copysign(unit_in_last_place(values.dtype(), value) / 2, value);
    expect_tie_rounded_once<Narrow, float>(tie);
    expect_tie_rounded_once<Narrow, double>(tie);
    if (std::abs(tie) < 0x1p31) expect_tie_rounded_once<Narrow, int32_t>(tie);
    if (std::abs(tie) < 0x1p63) expect_tie_rounded_once<Narrow, int64_t>(tie);
    if (tie > 1 && tie < 0x1p64) expect_tie_rounded_once<Narrow, uint64_t>(tie);
  }
  // The payload of this NaN lies wholly in the bits that are dropped.
  expect_rounded_once<Narrow>(same_bits<float>(0x7F800001U));
  expect_rounded_once<Narrow>(same_bits<float>(0xFFFFFFFFU));
}

TEST(Reference, KnowsTheFormats) {
  const auto value = [](DType dtype, uint16_t bits) { return decode(dtype, &bits).real; };
  EXPECT_EQ(value(kF16, 0x0001), 0x1p-24);
  EXPECT_EQ(value(kF16, 0xC100), -2.5);
  EXPECT_EQ(value(kF16, 0x7BFF), 65504);
  EXPECT_EQ(value(kBF16, 0x3F81), 1 + 0x1p-7);
  EXPECT_EQ(value(kBF16, 0xFF80), -HUGE_VALL);
  EXPECT_EQ(rounded(kF16, 2049), 2048);
  EXPECT_EQ(rounded(kF16, 2051), 2052);
  EXPECT_EQ(rounded(kF16, 65520), HUGE_VALL);
  EXPECT_EQ(rounded(kI8, 200), -56);
}

TEST(Half, ConvertsEveryValueAndEveryTie) { expect_exact_conversions<Half>(); }

TEST(BFloat16, ConvertsEveryValueAndEveryTie) { expect_exact_conversions<BFloat16>(); }

TEST(RoundToOdd, KeepsExactValuesAndMarksInexactOnes) {
  EXPECT_EQ(round_to_odd(1.5), 1.5F);
  EXPECT_EQ(round_to_odd(1 + 0x1p-40), 1 + 0x1p-23F);
  EXPECT_EQ(round_to_odd(-2 + 0x1p-40), -2 + 0x1p-23F);
  EXPECT_EQ(round_to_odd(1e300), 0x1.FFFFFEp127F);
  EXPECT_EQ(round_to_odd(1e-300), 0x1p-149F);
  EXPECT_EQ(round_to_odd(INT64_MIN), -0x1p63F);
  EXPECT_EQ(round_to_odd(UINT64_MAX), 0x1.FFFFFEp63F);
}

TEST(Promotion, FollowsPyTorchsTable) {
  const std::vector<DType> order{kBool, kU8, kI8, kI16, kI32, kI64, kF16, kBF16, kF32, kF64, kC64};
  // Each row starts on the diagonal.
  const std::vector<std::vector<DType>> table{
      {kBool, kU8, kI8, kI16, kI32, kI64, kF16, kBF16, kF32, kF64, kC64},
      {kU8, kI16, kI16, kI32, kI64, kF16, kBF16, kF32, kF64, kC64},
      {kI8, kI16, kI32, kI64, kF16, kBF16, kF32, kF64, kC64},
      {kI16, kI32, kI64, kF16, kBF16, kF32, kF64, kC64},
      {kI32, kI64, kF16, kBF16, kF32, kF64, kC64},
      {kI64, kF16, kBF16, kF32, kF64, kC64},
      {kF16, kF32, kF32, kF64, kC64},
      {kBF16, kF32, kF64, kC64},
      {kF32, kF64, kC64},
      {kF64, kC128},
      {kC64}};
  for (size_t row = 0; row < order.size(); ++row) {
    for (size_t column = row; column < order.size(); ++column) {
      EXPECT_EQ(promote(order[row], order[column]), table[row][column - row]);
      EXPECT_EQ(promote(order[column], order[row]), table[row][column - row]);
    }
    EXPECT_EQ(promote(order[row], kC128), kC128);
  }
}

TEST(Promotion, JoinsWideUnsignedTypesOnlyWithFloats) {
  for (const DType wide : members(kWideUnsigned)) {
    for (const DType other : members(kElementTypes)) {
      const bool joins = other == wide || kFloats.contains(other);
      EXPECT_EQ(promote(wide, other), joins ? std::optional(other) : std::nullopt) << name(other);
    }
  }
}

TEST(Promotion, LetsAScalarRaiseOnlyTheCategory) {
  const std::vector<std::array<DType, 3>> cases{
      {kU8, kI64, kU8},  {kF16, kF64, kF16},  {kBool, kI8, kI64},  {kI64, kF16, kF32},
      {kI8, kF64, kF32}, {kF32, kC128, kC64}, {kF64, kC64, kC128}, {kC64, kC128, kC64}};
  for (const auto& [tensor, scalar, result] : cases) {
    EXPECT_EQ(promote_with_scalar(tensor, scalar), result) << name(tensor) << name(scalar);
  }
}

TEST(DTypes, MapToAndFromTheApisNumbers) {
  int known = 0;
  for (int number = -2; number < 100; ++number) {
    const std::optional<DType> dtype = from_acl(number);
    if (!dtype) continue;
    EXPECT_EQ(to_acl(*dtype), number);
    ++known;
  }
  EXPECT_EQ(known, 27);
  EXPECT_EQ(to_string(kFloatsUpTo32), "float16, bfloat16 or float32");
}

TEST(Limits, OfEachType) {
  EXPECT_EQ(largest_finite(kF16), 65504);
  EXPECT_EQ(largest_finite(kBF16), 0x1.FEp127);
  EXPECT_EQ(largest_finite(kC64), 0x1.FFFFFEp127);
  const std::vector<std::pair<DType, std::array<int64_t, 3>>> cases{
      {kBool, {0, 1, 1}},
      {kU8, {0, 255, 255}},
      {kI16, {-32768, 32767, 32767}},
      {kU64, {0, INT64_MAX, INT64_MAX}},
      {kF16, {-65504, 65504, 2048}},
      {kBF16, {INT64_MIN, INT64_MAX, 256}},
      {kF32, {INT64_MIN, INT64_MAX, 1 << 24}}};
  for (const auto& [dtype, expected] : cases) {
    const Interval<int64_t> range = integer_range(dtype);
    EXPECT_EQ((std::array{range.lowest, range.highest, largest_exact_integer(dtype)}), expected);
  }
}

// Whether the interval runs from the first to the last of the sorted values in [from, to).
template <class T>
bool spans_those_within(Interval<T> interval, const std::vector<Exact>& values, Exact from,
                        Exact to) {
  const auto first = std::lower_bound(values.begin(), values.end(), from);
  const auto end = std::lower_bound(values.begin(), values.end(), to);
  if (first == end) return interval.lowest > interval.highest;
  return interval.lowest == *first && interval.highest == end[-1];
}

TEST(Limits, RepresentableValuesAreThoseFoundBySearch) {
  Dice dice;
  for (const DType dtype : {kF16, kBF16}) {
    const Tensor all = Tensor::every_value(dtype);
    std::vector<Exact> reals;
    std::vector<Exact> integers;
    for (int64_t i = 0; i < all.count(); ++i) {
      if (std::isfinite(all.get(i).real)) reals.push_back(all.get(i).real);
    }
    std::sort(reals.begin(), reals.end());
    std::copy_if(reals.begin(), reals.end(), std::back_inserter(integers),
                 [](Exact value) { return value == std::floor(value); });
    for (int round = 0; round < 20'000; ++round) {
      const int64_t at = dice.below(std::ssize(reals) - 3);
      const auto from =
          static_cast<double>(reals[at] + (reals[at + 1] - reals[at]) * dice.below(3) / 3);
      const auto to = static_cast<double>(from + (reals[at + 3] - from) * dice.below(7) / 6);
      ASSERT_TRUE(spans_those_within(representable_within(dtype, from, to), reals, from, to))
          << name(dtype) << " " << from << " " << to;
      if (std::max(std::abs(from), std::abs(to)) >= 0x1p63) continue;
      const Interval<int64_t> whole{static_cast<int64_t>(from), static_cast<int64_t>(to)};
      ASSERT_TRUE(spans_those_within(representable_within(dtype, whole), integers, whole.lowest,
                                     whole.highest + 1.0L))
          << name(dtype) << " " << whole.lowest << " " << whole.highest;
    }
  }
}

TEST(Limits, RepresentableValuesAtTheEndsOfInt64) {
  const Interval<int64_t> all = representable_within(kF32, {INT64_MIN, INT64_MAX});
  EXPECT_EQ(all.lowest, INT64_MIN);
  EXPECT_EQ(all.highest, INT64_MAX - (int64_t{1} << 39) + 1);
  const Interval<int64_t> none = representable_within(kF32, {INT64_MAX - 1, INT64_MAX});
  EXPECT_GT(none.lowest, none.highest);
}

TEST(Scalar, ConvertsAsTheReferenceDoes) {
  for (const DType from : members(kElementTypes)) {
    const Tensor values(from, edge_values(from));
    for (const DType to : members(kElementTypes)) {
      for (int64_t i = 0; i < values.count() && can_cast(from, to); ++i) {
        const Number got = decode(to, Scalar(from, values.element(i)).to(to).data());
        ASSERT_TRUE(same_number(got.real, rounded(to, values.get(i).real)) &&
                    same_number(got.imag, rounded(to, values.get(i).imag)))
            << name(from) << " " << values.get(i).real << " to " << name(to);
      }
    }
  }
  EXPECT_EQ(Scalar::of(-2.9).as<int32_t>(), -2);
  EXPECT_EQ(Scalar::of(Complex<float>{0, 1}).as<Bool>().byte, 1);
}

TEST(Scalar, FitsWherePyTorchSeesNoOverflow) {
  struct Case {
    Scalar value;
    DType fitting;
    DType overflowing;
  };
  for (const Case& test : {Case{Scalar::of(128), kU8, kI8},
                           {Scalar::of(-255), kU8, kI8},
                           {Scalar::of(-256), kI16, kU8},
                           {Scalar::of(-1.0), kI8, kU8},
                           {Scalar::of(70000), kBF16, kF16},
                           {Scalar::of(0x1p63), kF32, kI64},
                           {Scalar::of(-0x1p63), kI64, kI32},
                           {Scalar::of(1e39), kF64, kC64},
                           {Scalar::of(HUGE_VAL), kF16, kI64},
                           {Scalar::of(NAN), kBool, kI32},
                           {Scalar::of(UINT64_MAX), kU64, kI64},
                           {Scalar::of(Complex<float>{1, 1}), kC64, kF64}}) {
    EXPECT_TRUE(test.value.fits(test.fitting)) << to_string(test.value);
    EXPECT_FALSE(test.value.fits(test.overflowing)) << to_string(test.value);
  }
}

TEST(Scalar, PrintsItsExactValue) {
  EXPECT_EQ(to_string(Scalar::of(UINT64_MAX)), "18446744073709551615");
  EXPECT_EQ(to_string(Scalar::of(Half{0xC100})), "-2.5");
  EXPECT_EQ(to_string(Scalar::of(Complex<double>{1, -2})), "1-2i");
}

}  // namespace
}  // namespace foothill::test
