// Reading and writing elements: in packets, through a cast, or as mere bits.
#pragma once

#include "backend/cuda/kernels/launch.cuh"
#include "backend/cuda/pieces.h"
#include "base/dtype.h"
#include "math/convert.h"

namespace foothill::cuda {

// Aligned, so that one instruction moves up to 16 bytes of it. Narrow elements stay packed in
// words: otherwise each load is taken apart, and so waited for, before the next one starts.
template <class T, int Width>
class alignas(Width == 1 ? alignof(T) : std::min<size_t>(Width * sizeof(T), kPacketBytes)) Packet {
 public:
  __device__ T operator[](int lane) const {
    if constexpr (kPacked) {
      return same_bits<T>(static_cast<Bits>(units_[lane / kPerUnit] >> shift_of(lane)));
    } else {
      return units_[lane];
    }
  }

  // Once for each lane of a packet that starts as zeros.
  __device__ void set(int lane, T value) {
    if constexpr (kPacked) {
      units_[lane / kPerUnit] |= uint32_t{same_bits<Bits>(value)} << shift_of(lane);
    } else {
      units_[lane] = value;
    }
  }

 private:
  static constexpr bool kPacked = sizeof(T) < 4 && Width * sizeof(T) >= 4;
  static constexpr int kPerUnit = kPacked ? 4 / sizeof(T) : 1;
  using Bits = std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>;

  __device__ static int shift_of(int lane) { return lane % kPerUnit * (32 / kPerUnit); }

  std::conditional_t<kPacked, uint32_t, T> units_[Width / kPerUnit];
};

template <class T>
inline constexpr int kPacketWidth = kPacketBytes / sizeof(T);

// These two are out of line, so that every kernel can afford every dtype.
template <class T>
__device__ FOOTHILL_OUT_OF_LINE T load_as(const std::byte* data, DType dtype, int32_t offset) {
  T value{};
  visit_element_type(dtype, [&]<class Stored>(std::type_identity<Stored>) {
    value = math::convert<T>(reinterpret_cast<const Stored*>(data)[offset]);
  });
  return value;
}

template <class T>
__device__ FOOTHILL_OUT_OF_LINE void store_as(std::byte* data, DType dtype, int32_t offset,
                                              T value) {
  visit_element_type(dtype, [&]<class Stored>(std::type_identity<Stored>) {
    reinterpret_cast<Stored*>(data)[offset] = math::convert<Stored>(value);
  });
}

struct Indices {
  const std::byte* data;
  DType dtype;

  __device__ int64_t operator[](int64_t offset) const {
    return dtype == DType::kI32 ? reinterpret_cast<const int32_t*>(data)[offset]
                                : reinterpret_cast<const int64_t*>(data)[offset];
  }
};

// Work that only moves elements needs a kernel for each size and alignment, not for each type.
inline constexpr DTypeSet kMovedTypes = DTypeSet{DType::kU8} | kWideUnsigned | kComplexTypes;

constexpr DType moved_as(DType dtype) {
  if (kComplexTypes.contains(dtype)) return dtype;
  switch (size_of(dtype)) {
    case 1: return DType::kU8;
    case 2: return DType::kU16;
    case 4: return DType::kU32;
    default: return DType::kU64;
  }
}

// visit_element_type for a dtype that is among `Types`. Only those are compiled.
template <const DTypeSet& Types, class Visitor>
void visit_among(DType dtype, const Visitor& visitor) {
  visit_element_type(dtype, [&]<class T>(std::type_identity<T> type) {
    if constexpr (Types.contains(kDTypeOf<T>)) visitor(type);
  });
}

}  // namespace foothill::cuda
