#include "base/limits.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace foothill {
namespace {

struct FloatFormat {
  int digits;
  double smallest_normal;
  double largest;
};

FloatFormat format_of(DType dtype) {
  switch (dtype) {
    case DType::kF16: return {11, 0x1p-14, 65504.0};
    case DType::kBF16: return {8, 0x1p-126, 0x1.FEp127};
    case DType::kF32:
    case DType::kC64: return {24, 0x1p-126, std::numeric_limits<float>::max()};
    default: return {53, 0x1p-1022, std::numeric_limits<double>::max()};
  }
}

double round_down(double value, const FloatFormat& format) {
  constexpr int kDoubleDigits = std::numeric_limits<double>::digits;
  if (format.digits == kDoubleDigits) return value;
  // Subnormals are evenly spaced, and the smallest normal number is a whole number of them.
  if (std::abs(value) < format.smallest_normal) {
    const double unit =
        format.smallest_normal / static_cast<double>(int64_t{1} << (format.digits - 1));
    return std::floor(value / unit) * unit;
  }
  // A double's bits grow with its magnitude, so a carry moves on into the exponent as it should.
  const uint64_t lost = (uint64_t{1} << (kDoubleDigits - format.digits)) - 1;
  return same_bits<double>((same_bits<uint64_t>(value) + (value < 0 ? lost : 0)) & ~lost);
}

__extension__ using Int128 = __int128;

Int128 round_down(Int128 value, int digits) {
  const auto magnitude = static_cast<uint64_t>(value < 0 ? -value : value);
  const int lost_bits = std::max(static_cast<int>(std::bit_width(magnitude)) - digits, 0);
  return value & -(Int128{1} << lost_bits);
}

}  // namespace

double largest_finite(DType dtype) { return format_of(dtype).largest; }

Interval<int64_t> integer_range(DType dtype) {
  if (dtype == DType::kBool) return {0, 1};
  if (dtype == DType::kF16) return {-65504, 65504};
  Interval<int64_t> range{INT64_MIN, INT64_MAX};
  visit_element_type(dtype, [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_integral_v<T>) {
      range = {std::numeric_limits<T>::min(),
               static_cast<int64_t>(std::min<uint64_t>(std::numeric_limits<T>::max(), INT64_MAX))};
    }
  });
  return range;
}

int64_t largest_exact_integer(DType dtype) {
  if (kFloats.contains(dtype)) return int64_t{1} << format_of(dtype).digits;
  return integer_range(dtype).highest;
}

Interval<int64_t> representable_within(DType dtype, Interval<int64_t> integers) {
  if (!kFloats.contains(dtype)) return integers;
  const int digits = format_of(dtype).digits;
  const Int128 lowest = -round_down(-Int128{integers.lowest}, digits);
  return {static_cast<int64_t>(std::min<Int128>(lowest, INT64_MAX)),
          static_cast<int64_t>(round_down(Int128{integers.highest}, digits))};
}

Interval<double> representable_within(DType dtype, double from, double to) {
  const FloatFormat format = format_of(dtype);
  const double below_to = std::nextafter(to, -std::numeric_limits<double>::infinity());
  // Adding zero turns -0 into +0, so that clamping never makes a negative zero.
  return {-round_down(-from, format) + 0.0, round_down(below_to, format) + 0.0};
}

}  // namespace foothill
