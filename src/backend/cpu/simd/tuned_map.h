// The kernel of a tuned formula, with a loop of its own for each way through memory.
#pragma once

#include <algorithm>
#include <utility>

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/tables/map.h"
#include "base/arithmetic.h"
#include "math/formulas.h"

namespace foothill::cpu::FOOTHILL_TARGET::tuned {

// Memory serves several distant sequences a little faster than one.
inline constexpr int64_t kSequences = 4;
inline constexpr int64_t kPageBytes = 4 * kKiB;
inline constexpr int64_t kShortestSequence = 4 * kPageBytes;

constexpr int64_t round_down(int64_t count, int64_t step) { return count - count % step; }

template <class T>
constexpr bool kInPairs = std::is_same_v<T, BFloat16>;

// The elements of one turn of the loop.
template <class T>
constexpr int64_t kTurn = (kInPairs<T> ? 2 : 1) * Pack<Computed<T>>::kLanes;

template <class F, class T, class... Inputs>
HWY_INLINE void map_turn(T* out, const Inputs*... in) {
  if constexpr (kInPairs<T>) {
    BFloat16Pairs{math::apply_stored<F, T>(BFloat16Pairs::load(in).even...),
                  math::apply_stored<F, T>(BFloat16Pairs::load(in).odd...)}
        .store(out);
  } else {
    store(math::apply_stored<F, T>(load(in)...), out);
  }
}

template <class T>
constexpr int64_t kLine = kCacheLine / sizeof(T);

template <class F, bool Streams, class T, class... Inputs>
HWY_INLINE void map_line(T* out, const Inputs*... in) {
  (prefetch_stream(in), ...);
  alignas(kCacheLine) std::array<T, kLine<T>> line;
  if constexpr (!Streams) prefetch_stream(out);
#pragma GCC unroll 4
  for (int64_t i = 0; i < kLine<T>; i += kTurn<T>)
    map_turn<F>((Streams ? line.data() : out) + i, in + i...);
  if constexpr (Streams) stream_line<kTurn<T> * sizeof(T)>(out, line.data());
}

template <class F, class T, class... Inputs>
HWY_NOINLINE void map_streamed_lines(T* out, int64_t count, const Inputs*... in) {
  for (int64_t i = 0; i < count; i += kLine<T>) map_line<F, true>(out + i, in + i...);
}

// Takes a line from each of the sequences in turn. They are `length` long, and follow each other.
template <class F, class T, class... Inputs>
HWY_NOINLINE void map_lines(T* out, int64_t sequences, int64_t length, const Inputs*... in) {
  if (sequences == 1) {
    for (int64_t i = 0; i < length; i += kLine<T>) map_line<F, false>(out + i, in + i...);
    return;
  }
  for (int64_t first = 0; first < length; first += kLine<T>) {
    for (int64_t i = first; i < sequences * length; i += length)
      map_line<F, false>(out + i, in + i...);
  }
}

template <class F, class T, class... Inputs>
HWY_NOINLINE void map_turns(T* out, int64_t count, const Inputs*... in) {
  for (int64_t i = 0; i < count; i += kTurn<T>) map_turn<F>(out + i, in + i...);
}

template <class F, class T, size_t... I>
void map(void* out_bytes, const void* const* in_bytes, const Scalar* /*parameters*/, int64_t count,
         [[maybe_unused]] Pass pass, unsigned /*repeated*/) {
  T* out = static_cast<T*>(out_bytes);
  const std::array in{static_cast<const T*>(in_bytes[I])...};
  if constexpr (ComplexNumber<T>) {
    for (int64_t i = 0; i < count; ++i) out[i] = F::apply(in[I][i]...);
  } else {
    int64_t done = 0;
    if (pass == Pass::kStreamed) {
      done = std::min(count, bytes_to_next_line(out) / int64_t{sizeof(T)});
      if (done > 0) map<F, T, I...>(out, in_bytes, nullptr, done, Pass::kCached, 0);
      const int64_t length = round_down(count - done, kLine<T>);
      // An output whose elements straddle lines never gets to the start of one.
      if (bytes_to_next_line(out + done) == 0) {
        map_streamed_lines<F>(out + done, length, in[I] + done...);
        done += length;
      }
    } else if (pass == Pass::kInterleaved &&
               count >= kSequences * kShortestSequence / int64_t{sizeof(T)}) {
      // An odd number of steps keeps the sequences in different cache sets.
      constexpr int64_t kStep = kPageBytes / kSequences / sizeof(T);
      const int64_t length = ((count / kSequences / kStep - 1) | 1) * kStep;
      map_lines<F>(out, kSequences, length, in[I]...);
      done = kSequences * length;
    }
    if (const int64_t length = round_down(count - done, kLine<T>); length > 0) {
      map_lines<F>(out + done, 1, length, in[I] + done...);
      done += length;
    }
    if (const int64_t length = round_down(count - done, kTurn<T>); length > 0) {
      map_turns<F>(out + done, length, in[I] + done...);
      done += length;
    }
    if (done == count) return;
    // The tail goes through the same code.
    std::array<std::array<T, kTurn<T>>, F::kArity> padded;
    (pad_tail(padded[I], in[I] + done, count - done), ...);
    map_turns<F>(padded[0].data(), kTurn<T>, padded[I].data()...);
    store_tail(out + done, padded[0], count - done);
  }
}

template <class F, class T, size_t... I>
constexpr MapKernel kernel(std::index_sequence<I...> /*inputs*/) {
  static_assert(F::kParameters == 0);
  return map<F, T, I...>;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET::tuned
