// The kernel of an ordinary formula: one loop over whole vectors. All formulas share the rest.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/tables/map.h"

namespace foothill::cpu::FOOTHILL_TARGET {

inline constexpr int64_t kVectorBytes = Pack<uint8_t>::kLanes;
static_assert(kVectorBytes <= kCacheLine, "a repeated input must fill a vector");

// A lone input is hardly ever repeated, and its loop is short enough to feel the cost.
template <class F>
inline constexpr bool kTakesRepeats = !F::kIsTuned && F::kArity > 1;

HWY_INLINE bool is_repeated(unsigned repeated, size_t input) {
  return (repeated >> input & 1U) != 0;
}

using VectorLoop = void (*)(void* out, const void* const* in, const Scalar* parameters,
                            int64_t bytes, unsigned repeated);

template <class F, class T, size_t... I, size_t... P>
HWY_INLINE void apply_to_each(T* out, const void* const* in_bytes,
                              [[maybe_unused]] const Scalar* scalars, int64_t count,
                              unsigned repeated, std::index_sequence<I...> /*inputs*/,
                              std::index_sequence<P...> /*parameters*/) {
  std::array in{static_cast<const T*>(in_bytes[I])...};
  const auto advance = [&](int64_t step) {
    ((in[I] += kTakesRepeats<F> && is_repeated(repeated, I) ? 0 : step), ...);
  };
  [[maybe_unused]] const std::array<T, sizeof...(P)> parameters{scalars[P].template as<T>()...};
  if constexpr (ComplexNumber<T>) {
#pragma GCC unroll 1
    for (int64_t i = 0; i < count; ++i, advance(1)) out[i] = F::apply(*in[I]..., parameters[P]...);
  } else {
    for (int64_t i = 0; i < count; i += Pack<T>::kLanes, advance(Pack<T>::kLanes)) {
      store(F::apply(load(in[I])..., Pack<T>(parameters[P])...), out + i);
    }
  }
}

template <class F, class T>
HWY_NOINLINE void map_vectors(void* out, const void* const* in, const Scalar* parameters,
                              int64_t bytes, unsigned repeated) {
  apply_to_each<F>(static_cast<T*>(out), in, parameters, bytes / int64_t{sizeof(T)}, repeated,
                   std::make_index_sequence<F::kArity>{},
                   std::make_index_sequence<F::kParameters>{});
}

// Takes a VectorLoop through a run of any length.
class PlainRun {
 public:
  PlainRun(VectorLoop loop, std::span<const void* const> in, unsigned repeated,
           const Scalar* parameters, void* out)
      : loop_(loop),
        in_(in),
        repeated_(repeated),
        parameters_(parameters),
        out_(static_cast<std::byte*>(out)) {}

  HWY_NOINLINE void run(int64_t bytes, Pass pass) const {
    int64_t done = 0;
    if (pass != Pass::kCached) {
      done = std::min(bytes, bytes_to_next_line(out_));
      run_cached(0, done);
      for (; done + kPieceBytes <= bytes; done += kPieceBytes) run_uncached(done, pass);
    }
    run_cached(done, bytes);
  }

 private:
  using Inputs = std::array<const void*, kMaxMapInputs>;

  static constexpr int64_t kPieceBytes = 8 * kCacheLine;

  const std::byte* input(size_t k, int64_t offset) const {
    return static_cast<const std::byte*>(in_[k]) + (is_repeated(repeated_, k) ? 0 : offset);
  }

  void run_whole_vectors(void* out, int64_t offset, int64_t bytes) const {
    Inputs in{};
    for (size_t k = 0; k < in_.size(); ++k) in[k] = input(k, offset);
    loop_(out, in.data(), parameters_, bytes, repeated_);
  }

  void run_cached(int64_t begin, int64_t end) const {
    const int64_t tail = (end - begin) % kVectorBytes;
    if (tail == 0) return run_whole_vectors(out_ + begin, begin, end - begin);
    if (tail == end - begin) return run_padded(begin, tail);
    // The last vector overlaps the one before it. It is computed first, as `out` may be an input.
    alignas(kCacheLine) std::array<std::byte, kVectorBytes> last;
    run_whole_vectors(last.data(), end - kVectorBytes, kVectorBytes);
    run_whole_vectors(out_ + begin, begin, end - begin - tail);
    std::memcpy(out_ + end - kVectorBytes, last.data(), kVectorBytes);
  }

  // For less than one vector.
  void run_padded(int64_t offset, int64_t bytes) const {
    alignas(kCacheLine) std::array<std::array<std::byte, kVectorBytes>, kMaxMapInputs> padded{};
    Inputs in{};
    for (size_t k = 0; k < in_.size(); ++k) {
      in[k] = std::memcpy(padded[k].data(), input(k, offset), bytes);
    }
    loop_(padded[0].data(), in.data(), parameters_, kVectorBytes, 0);
    std::memcpy(out_ + offset, padded[0].data(), bytes);
  }

  void run_uncached(int64_t offset, Pass pass) const {
    for (size_t k = 0; k < in_.size(); ++k) prefetch_stream(input(k, offset), kPieceBytes);
    if (pass != Pass::kStreamed) return run_whole_vectors(out_ + offset, offset, kPieceBytes);
    alignas(kCacheLine) std::array<std::byte, kPieceBytes> piece;
    run_whole_vectors(piece.data(), offset, kPieceBytes);
    for (int64_t i = 0; i < kPieceBytes; i += kCacheLine) stream_line(out_ + offset + i, &piece[i]);
  }

  VectorLoop loop_;
  std::span<const void* const> in_;
  unsigned repeated_;
  const Scalar* parameters_;
  std::byte* out_;
};

template <class F, class T>
void map_plainly(void* out, const void* const* in, const Scalar* parameters, int64_t count,
                 Pass pass, unsigned repeated) {
  const int64_t bytes = count * int64_t{sizeof(T)};
  if (ComplexNumber<T> || (pass == Pass::kCached && bytes % kVectorBytes == 0)) {
    return map_vectors<F, T>(out, in, parameters, bytes, repeated);
  }
  PlainRun(map_vectors<F, T>, {in, F::kArity}, repeated, parameters, out).run(bytes, pass);
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
