// Loads and stores between elements in memory and the lanes that they are computed in.
//
// The 16-bit conversions are our own unless the hardware has them: Highway's software ones lose
// infinities and misround, and before 1.2 it truncates to bfloat16.
#pragma once

#include <algorithm>
#include <array>

#include "backend/cpu/bits.h"
#include "backend/cpu/prefetch.h"
#include "backend/cpu/simd/pack.h"
#include "base/float16.h"

#if defined(__F16C__) || defined(__aarch64__)
#define FOOTHILL_NATIVE_HALF
#endif

namespace foothill::cpu::FOOTHILL_TARGET {

template <class D, class T>
HWY_INLINE hn::Vec<D> load_lanes(D lanes, const T* from) {
  return hn::LoadU(lanes, from);
}

template <class D, class T>
HWY_INLINE void store_lanes(hn::Vec<D> values, D lanes, T* to) {
  hn::StoreU(values, lanes, to);
}

template <class D>
HWY_INLINE hn::Vec<D> load_lanes(D floats, const BFloat16* from) {
  const auto bits = hn::LoadU(hn::Rebind<uint16_t, D>{}, &from->bits);
  return hn::BitCast(floats, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>{}, bits)));
}

// Rounds the upper 16 bits of each word to nearest even. The lower 16 are then meaningless.
template <class D>
HWY_INLINE hn::Vec<D> round_upper_halves(D words, hn::Vec<D> bits) {
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
  return hn::Add(hn::Add(bits, hn::Set(words, 0x7FFF)), odd);
}

template <class D>
HWY_INLINE void store_lanes(hn::Vec<D> values, D /*floats*/, BFloat16* to) {
  const hn::RebindToUnsigned<D> words;
  const hn::Rebind<uint16_t, D> halves;
  const auto bits = hn::BitCast(words, values);
  const auto rounded = round_upper_halves(words, bits);
  const auto quiet_nan = hn::Or(bits, hn::Set(words, 0x400000));
  const auto chosen = hn::IfThenElse(hn::RebindMask(words, hn::IsNaN(values)), quiet_nan, rounded);
  hn::StoreU(hn::TruncateTo(halves, hn::ShiftRight<16>(chosen)), halves, &to->bits);
}

template <class D>
HWY_INLINE hn::Vec<D> load_lanes(D floats, const Half* from) {
#ifdef FOOTHILL_NATIVE_HALF
  const auto bits = hn::LoadU(hn::Rebind<uint16_t, D>{}, &from->bits);
  return hn::PromoteTo(floats, hn::BitCast(hn::Rebind<hwy::float16_t, D>{}, bits));
#else
  std::array<float, hn::MaxLanes(D{})> values;
  for (size_t i = 0; i < values.size(); ++i) values[i] = widen(from[i]);
  return hn::LoadU(floats, values.data());
#endif
}

template <class D>
HWY_INLINE void store_lanes(hn::Vec<D> values, [[maybe_unused]] D floats, Half* to) {
#ifdef FOOTHILL_NATIVE_HALF
  const hn::Rebind<uint16_t, D> halves;
  hn::StoreU(hn::BitCast(halves, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>{}, values)), halves,
             &to->bits);
#else
  std::array<float, hn::MaxLanes(D{})> spilled;
  hn::StoreU(values, floats, spilled.data());
  for (size_t i = 0; i < spilled.size(); ++i) to[i] = narrow<Half>(spilled[i]);
#endif
}

template <class T>
HWY_INLINE Pack<Computed<T>> load(const T* from) {
  return load_lanes(Tag<Computed<T>>{}, from);
}

template <class T>
HWY_INLINE void store(Pack<Computed<T>> values, T* to) {
  store_lanes(values.raw, Tag<Computed<T>>{}, to);
}

// Copies a cache line with streaming stores. A load that is wider than the stores which it follows
// has to wait for them, so it is told how many bytes those had.
template <size_t StoredBytes = Pack<uint8_t>::kLanes>
HWY_INLINE void stream_line(void* to, const void* from) {
  constexpr size_t kBytes = std::max<size_t>(StoredBytes, 16);
  const hn::FixedTag<uint8_t, kBytes> bytes;
#pragma GCC unroll 4
  for (size_t i = 0; i < kCacheLine; i += kBytes) {
    hn::Stream(hn::LoadU(bytes, static_cast<const uint8_t*>(from) + i), bytes,
               static_cast<uint8_t*>(to) + i);
  }
}

// Two packs of bfloat16, the even elements and the odd ones, which takes no shuffling.
struct BFloat16Pairs {
  Pack<float> even;
  Pack<float> odd;

  static HWY_INLINE BFloat16Pairs load(const BFloat16* from) {
    const Pack<uint32_t> words =
        hn::BitCast(Tag<uint32_t>{}, hn::LoadU(Tag<uint16_t>{}, &from->bits));
    return {same_lanes<float, uint32_t>(hn::ShiftLeft<16>(words.raw)),
            same_lanes<float>(words & Pack<uint32_t>(0xFFFF0000))};
  }

  // Only for values computed from bfloat16 alone: their NaNs have no low bits that could carry.
  HWY_INLINE void store(BFloat16* to) const {
    const auto rounded = [](Pack<float> x) {
      return round_upper_halves(Tag<uint32_t>{}, same_lanes<uint32_t>(x).raw);
    };
    const auto words = hn::OrAnd(hn::ShiftRight<16>(rounded(even)), rounded(odd),
                                 hn::Set(Tag<uint32_t>{}, 0xFFFF0000));
    hn::StoreU(hn::BitCast(Tag<uint16_t>{}, words), Tag<uint16_t>{}, &to->bits);
  }
};

// Fills a buffer with fewer elements than it holds, and pads it with the first, which sends no
// formula down a slow path that it would not take anyway. Nothing beyond them is read.
template <class T, size_t N>
HWY_INLINE void pad_tail(std::array<T, N>& padded, const T* from, int64_t count) {
#ifdef __AVX512BW__
  const hn::FixedTag<BitsOf<T>, N> lanes;
  const auto* bits = reinterpret_cast<const BitsOf<T>*>(from);
  const auto present = hn::FirstN(lanes, count);
  hn::StoreU(hn::IfThenElse(present, hn::MaskedLoad(present, lanes, bits), hn::Set(lanes, *bits)),
             lanes, reinterpret_cast<BitsOf<T>*>(padded.data()));
#else
  for (size_t i = 0; i < N; ++i) padded[i] = from[static_cast<int64_t>(i) < count ? i : 0];
#endif
}

template <class T, size_t N>
HWY_INLINE void pad_with_zeros(std::array<T, N>& padded, const T* from, int64_t count) {
#ifdef __AVX512BW__
  const hn::CappedTag<BitsOf<T>, N> lanes;
  for (int64_t i = 0; i < static_cast<int64_t>(N); i += hn::MaxLanes(lanes)) {
    const auto present = hn::FirstN(lanes, std::max<int64_t>(count - i, 0));
    hn::StoreU(hn::MaskedLoad(present, lanes,
                              reinterpret_cast<const BitsOf<T>*>(from) + std::min(i, count)),
               lanes, reinterpret_cast<BitsOf<T>*>(&padded[i]));
  }
#else
  padded = {};
  std::copy_n(from, count, padded.data());
#endif
}

template <class T, size_t N>
HWY_INLINE void store_tail(T* to, const std::array<T, N>& padded, int64_t count) {
#ifdef __AVX512BW__
  const hn::FixedTag<BitsOf<T>, N> lanes;
  hn::BlendedStore(hn::LoadU(lanes, reinterpret_cast<const BitsOf<T>*>(padded.data())),
                   hn::FirstN(lanes, count), lanes, reinterpret_cast<BitsOf<T>*>(to));
#else
  std::copy_n(padded.data(), count, to);
#endif
}

// For floats of up to 32 bits.
template <class T>
HWY_INLINE Pack<double> load_as_doubles(const T* from) {
  return hn::PromoteTo(Tag<double>{}, load_lanes(hn::Rebind<float, Tag<double>>{}, from));
}

template <class T>
HWY_INLINE void store_doubles(Pack<double> values, T* to) {
  const hn::Rebind<float, Tag<double>> floats;
  store_lanes(hn::DemoteTo(floats, values.raw), floats, to);
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
