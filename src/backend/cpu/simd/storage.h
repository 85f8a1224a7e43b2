// Loads and stores between elements in memory and the lanes that they are computed in.
//
// The 16-bit conversions are our own unless the hardware has them: Highway's software ones lose
// infinities and misround, and before 1.2 it truncates to bfloat16.
#pragma once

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

template <class D>
HWY_INLINE void store_lanes(hn::Vec<D> values, D /*floats*/, BFloat16* to) {
  const hn::RebindToUnsigned<D> words;
  const hn::Rebind<uint16_t, D> halves;
  const auto bits = hn::BitCast(words, values);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
  const auto rounded = hn::Add(hn::Add(bits, hn::Set(words, 0x7FFF)), odd);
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
