#include "internal/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace foothill::test {
namespace {

static_assert(std::numeric_limits<Exact>::digits >= 64);

constexpr uint16_t kSignBit = 0x8000;

struct Format {
  int digits;
  int min_exponent;
};

DType part_type(DType dtype) {
  if (!kComplexTypes.contains(dtype)) return dtype;
  return dtype == DType::kC64 ? DType::kF32 : DType::kF64;
}

Format format_of(DType dtype) {
  switch (part_type(dtype)) {
    case DType::kF16: return {11, -14};
    case DType::kBF16: return {8, -126};
    case DType::kF32: return {24, -126};
    default: return {53, -1022};
  }
}

// A 16-bit format's magnitudes by their bits. Infinity stands last, as the next power of two.
std::vector<double> list_magnitudes(Format format) {
  const int steps = 1 << (format.digits - 1);
  std::vector<double> magnitudes;
  for (int bits = 0; bits <= kSignBit - steps; ++bits) {
    const int binade = std::max(bits / steps - 1, 0);
    magnitudes.push_back(
        std::ldexp(bits - binade * steps, format.min_exponent + binade - (format.digits - 1)));
  }
  return magnitudes;
}

const std::vector<double>& magnitudes_of(DType dtype) {
  static const std::vector<double> half = list_magnitudes(format_of(DType::kF16));
  static const std::vector<double> brain = list_magnitudes(format_of(DType::kBF16));
  return dtype == DType::kF16 ? half : brain;
}

double decode_float16(DType dtype, uint16_t bits) {
  const std::vector<double>& magnitudes = magnitudes_of(dtype);
  const size_t position = bits % kSignBit;
  if (position >= magnitudes.size()) return NAN;
  const double magnitude = position + 1 == magnitudes.size() ? HUGE_VAL : magnitudes[position];
  return bits >= kSignBit ? -magnitude : magnitude;
}

uint16_t encode_float16(DType dtype, Exact value) {
  if (std::isnan(value)) return kSignBit - 1;
  const std::vector<double>& magnitudes = magnitudes_of(dtype);
  const Exact magnitude = std::abs(value);
  auto above = std::upper_bound(magnitudes.begin(), magnitudes.end() - 1, magnitude);
  const double middle = (above[-1] + above[0]) / 2;
  const auto bits = above - magnitudes.begin();
  const bool down = magnitude < middle || (magnitude == middle && bits % 2 == 1);
  return bits - (down ? 1 : 0) + (std::signbit(value) ? kSignBit : 0);
}

template <class T>
T load(const void* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

template <class T>
void store(T value, void* element) {
  std::memcpy(element, &value, sizeof value);
}

Exact decode_real(DType dtype, const void* element) {
  switch (dtype) {
    case DType::kBool: return load<uint8_t>(element) != 0 ? 1 : 0;
    case DType::kU8: return load<uint8_t>(element);
    case DType::kI8: return load<int8_t>(element);
    case DType::kU16: return load<uint16_t>(element);
    case DType::kI16: return load<int16_t>(element);
    case DType::kU32: return load<uint32_t>(element);
    case DType::kI32: return load<int32_t>(element);
    case DType::kU64: return load<uint64_t>(element);
    case DType::kI64: return load<int64_t>(element);
    case DType::kF32: return load<float>(element);
    case DType::kF64: return load<double>(element);
    default: return decode_float16(dtype, load<uint16_t>(element));
  }
}

void encode_real(DType dtype, Exact value, void* element) {
  switch (dtype) {
    case DType::kBool: return store(value != 0, element);
    case DType::kF16:
    case DType::kBF16: return store(encode_float16(dtype, value), element);
    case DType::kF32: return store(static_cast<float>(value), element);
    case DType::kF64: return store(static_cast<double>(value), element);
    default: {
      // The low bytes come first.
      const auto integer = static_cast<Int128>(value);
      std::memcpy(element, &integer, size_of(dtype));
    }
  }
}

std::vector<Exact> edge_magnitudes(DType dtype) {
  std::vector<Exact> magnitudes{0, 1, 2, 3, 7, 10, 65504, 65519, 65520};
  if (category(dtype) <= Category::kInteger) {
    for (const int exponent : {7, 8, 11, 15, 16, 24, 31, 32, 50, 51, 53, 63}) {
      const Exact power = std::ldexp(1.0L, exponent);
      magnitudes.insert(magnitudes.end(), {power - 1, power, power + 1});
    }
    return magnitudes;
  }
  const Format format = format_of(dtype);
  const Exact epsilon = std::ldexp(1.0L, 1 - format.digits);
  const Exact normal = std::ldexp(1.0L, format.min_exponent);
  magnitudes.insert(magnitudes.end(), {0.1L, 0.5L, 1 - epsilon / 2, 1 + epsilon, 2 / epsilon - 1,
                                       2 / epsilon, 2 / epsilon + 2, normal * epsilon,
                                       3 * normal * epsilon, normal * (1 - epsilon), normal,
                                       1 / normal, (2 - epsilon) * 2 / normal, HUGE_VALL, NAN});
  return magnitudes;
}

}  // namespace

Number decode(DType dtype, const void* element) {
  const DType part = part_type(dtype);
  return {decode_real(part, element),
          part == dtype ? 0 : decode_real(part, static_cast<const char*>(element) + size_of(part))};
}

void encode(DType dtype, Number value, void* element) {
  const DType part = part_type(dtype);
  encode_real(part, value.real, element);
  if (part != dtype) encode_real(part, value.imag, static_cast<char*>(element) + size_of(part));
}

Exact rounded(DType dtype, Exact value) {
  uint64_t element = 0;
  encode_real(part_type(dtype), value, &element);
  return decode_real(part_type(dtype), &element);
}

Exact unit_in_last_place(DType dtype, Exact value) {
  const Format format = format_of(dtype);
  return std::ldexp(1.0L, std::max(std::ilogb(value), format.min_exponent) + 1 - format.digits);
}

bool same_number(Exact a, Exact b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

std::vector<Number> edge_values(DType dtype) {
  std::vector<Exact> parts;
  for (const Exact magnitude : edge_magnitudes(dtype)) {
    parts.insert(parts.end(), {rounded(dtype, magnitude), rounded(dtype, -magnitude)});
  }
  std::vector<Number> values;
  for (const Exact imag : kComplexTypes.contains(dtype) ? parts : std::vector<Exact>{0}) {
    for (const Exact real : parts) values.push_back({real, imag});
  }
  return values;
}

std::vector<DType> members(DTypeSet dtypes) {
  std::vector<DType> list;
  for (size_t i = 0; i < kElementTypeCount; ++i) {
    if (dtypes.contains(static_cast<DType>(i))) list.push_back(static_cast<DType>(i));
  }
  return list;
}

uint64_t Dice::bits() {
  uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
  mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EB;
  return mixed ^ (mixed >> 31U);
}

}  // namespace foothill::test
