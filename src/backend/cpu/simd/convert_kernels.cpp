#include <algorithm>
#include <cstring>

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/simd/target.h"
#include "math/convert.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

template <class From, class To>
HWY_NOINLINE void convert(void* out_bytes, const void* in_bytes, int64_t count);

// Two steps through f32, so that only two kernels need the 16-bit instructions.
template <class From, class To>
void convert_through_floats(To* out, const From* in, int64_t count) {
  constexpr int64_t kTile = 256;
  std::array<float, kTile> floats;
  for (int64_t done = 0; done < count; done += kTile) {
    const int64_t length = std::min(kTile, count - done);
    if constexpr (Float16<From>) {
      convert<From, float>(floats.data(), in + done, length);
    } else {
      for (int64_t i = 0; i < length; ++i) {
        floats[i] =
            round_to_odd(cast<std::conditional_t<sizeof(From) == 1, float, From>>(in[done + i]));
      }
    }
    convert<float, To>(out + done, floats.data(), length);
  }
}

template <class From, class To>
HWY_NOINLINE void convert(void* out_bytes, const void* in_bytes, int64_t count) {
  To* HWY_RESTRICT out = static_cast<To*>(out_bytes);
  const From* HWY_RESTRICT in = static_cast<const From*>(in_bytes);
  constexpr bool kHasFloat16 = Float16<From> || Float16<To>;
  if constexpr (std::is_same_v<From, To>) {
    std::memcpy(out, in, count * sizeof(To));
  } else if constexpr (ComplexNumber<From>) {
    for (int64_t i = 0; i < count; ++i) out[i] = math::convert<To>(in[i]);
  } else if constexpr (kHasFloat16 && !std::is_same_v<From, float> && !std::is_same_v<To, float>) {
    convert_through_floats(out, in, count);
  } else {
    int64_t i = 0;
    if constexpr (kHasFloat16) {
      constexpr int64_t kLanes = Pack<float>::kLanes;
      constexpr int64_t kLine = kCacheLine / 2;
      for (; i + kLine <= count; i += kLine) {
        // The 16-bit side is the tensor, and the other most likely a tile in cache.
        if constexpr (Float16<From>) {
          prefetch_stream(in + i);
        } else {
          prefetch_stream(out + i);
        }
        for (int64_t j = i; j < i + kLine; j += kLanes) store(load(in + j), out + j);
      }
      for (; i + kLanes <= count; i += kLanes) store(load(in + i), out + i);
    }
    for (; i < count; ++i) out[i] = math::convert<To>(in[i]);
  }
}

bool has_nan(const float* values, int64_t count) {
  int found = 0;
  for (int64_t i = 0; i < count; ++i) found |= static_cast<int>(std::isnan(values[i]));
  return found != 0;
}

// Integers of one width wrap to the same bits, so they share kernels.
template <class From, class To>
constexpr ConvertKernel convert_kernel() {
  if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    using Source = std::conditional_t<sizeof(From) >= sizeof(To), std::make_unsigned_t<From>, From>;
    return convert<Source, std::make_unsigned_t<To>>;
  } else if constexpr (std::is_integral_v<From> && std::is_same_v<To, Bool>) {
    return convert<std::make_unsigned_t<From>, Bool>;
  } else {
    return convert<From, To>;
  }
}

}  // namespace

void add_convert_kernels(Kernels& kernels) {
  for_each_element_type([&]<class From>(std::type_identity<From>) {
    for_each_element_type([&]<class To>(std::type_identity<To>) {
      kernels.convert[ordinal(kDTypeOf<From>)][ordinal(kDTypeOf<To>)] = convert_kernel<From, To>();
    });
  });
  kernels.has_nan = has_nan;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
