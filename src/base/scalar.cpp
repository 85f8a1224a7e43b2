#include "base/scalar.h"

#include <fmt/format.h>

#include <cmath>

#include "base/limits.h"

namespace foothill {
namespace {

// Calls visitor(value) with the exact value, in the widest type of its kind.
template <class Visitor>
auto visit_widened(const Scalar& scalar, const Visitor& visitor) {
  Complex<double> number{};
  int64_t integer = 0;
  visit_element_type(scalar.dtype(), [&]<class T>(std::type_identity<T>) {
    T value;
    std::memcpy(&value, scalar.data(), sizeof value);
    if constexpr (category(kDTypeOf<T>) <= Category::kInteger) {
      integer = cast<int64_t>(value);
    } else {
      number = cast<Complex<double>>(value);
    }
  });
  if (scalar.dtype() == DType::kU64) return visitor(static_cast<uint64_t>(integer));
  return category(scalar.dtype()) <= Category::kInteger ? visitor(integer) : visitor(number);
}

bool fits_in(DType dtype, Complex<double> value) {
  if (category(dtype) != Category::kComplex && value.imag != 0) return false;
  if (category(dtype) == Category::kInteger) {
    const Interval<int64_t> range = integer_range(dtype);
    const auto highest = static_cast<double>(range.highest);
    return value.real >= static_cast<double>(range.lowest) && value.real <= highest &&
           value.real < 0x1p63;
  }
  const auto part_fits = [&](double part) {
    return !std::isfinite(part) || std::abs(part) <= largest_finite(dtype);
  };
  return part_fits(value.real) && part_fits(value.imag);
}

bool fits_in(DType dtype, int64_t value) {
  if (category(dtype) != Category::kInteger) return fits_in(dtype, cast<Complex<double>>(value));
  Interval<int64_t> range = integer_range(dtype);
  // PyTorch lets negative numbers wrap into unsigned types: -1 is a common way to say 255.
  if (range.lowest == 0) range.lowest = -range.highest;
  return range.contains(value);
}

bool fits_in(DType dtype, uint64_t value) {
  if (value <= INT64_MAX) return fits_in(dtype, static_cast<int64_t>(value));
  return dtype == DType::kU64 || fits_in(dtype, cast<Complex<double>>(value));
}

}  // namespace

Scalar::Scalar(DType dtype, const void* element) : dtype_(dtype) {
  std::memcpy(element_.data(), element, size_of(dtype));
}

Scalar Scalar::to(DType dtype) const {
  if (dtype == dtype_) return *this;
  return visit_widened(*this, [&](auto value) {
    Scalar result;
    visit_element_type(dtype, [&]<class T>(std::type_identity<T>) { result = of(cast<T>(value)); });
    return result;
  });
}

bool Scalar::fits(DType dtype) const {
  return dtype == DType::kBool ||
         visit_widened(*this, [&](auto value) { return fits_in(dtype, value); });
}

bool Scalar::is_whole_within(DType dtype) const {
  const auto number = as<double>();
  return number == std::trunc(number) && fits(dtype);
}

std::string to_string(const Scalar& scalar) {
  return visit_widened(scalar, []<class T>(T value) {
    if constexpr (ComplexNumber<T>) {
      return value.imag == 0 ? fmt::format("{}", value.real)
                             : fmt::format("{}{:+}i", value.real, value.imag);
    } else {
      return fmt::format("{}", value);
    }
  });
}

}  // namespace foothill
