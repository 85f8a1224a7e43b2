// The kernel of an ordinary formula: one loop over whole vectors. All formulas share the rest.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/tables/map.h"

namespace foothill::cpu::FOOTHILL_TARGET {

inline constexpr int64_t kVectorBytes = Pack<uint8_t>::kLanes;

using VectorLoop = void (*)(void* out, const void* const* in, const Scalar* parameters,
                            int64_t bytes);

template <class F, class T, size_t... I, size_t... P>
HWY_INLINE void apply_to_each(T* out, const void* const* in_bytes,
                              [[maybe_unused]] const Scalar* scalars, int64_t count,
                              std::index_sequence<I...> /*inputs*/,
                              std::index_sequence<P...> /*parameters*/) {
  const std::array in{static_cast<const T*>(in_bytes[I])...};
  [[maybe_unused]] const std::array<T, sizeof...(P)> parameters{scalars[P].template as<T>()...};
  if constexpr (ComplexNumber<T>) {
#pragma GCC unroll 1
    for (int64_t i = 0; i < count; ++i) out[i] = F::apply(in[I][i]..., parameters[P]...);
  } else {
    for (int64_t i = 0; i < count; i += Pack<T>::kLanes) {
      store(F::apply(load(in[I] + i)..., Pack<T>(parameters[P])...), out + i);
    }
  }
}

template <class F, class T>
HWY_NOINLINE void map_vectors(void* out, const void* const* in, const Scalar* parameters,
                              int64_t bytes) {
  apply_to_each<F>(static_cast<T*>(out), in, parameters, bytes / int64_t{sizeof(T)},
                   std::make_index_sequence<F::kArity>{},
                   std::make_index_sequence<F::kParameters>{});
}

// Takes a VectorLoop through a run of any length.
class PlainRun {
 public:
  PlainRun(VectorLoop loop, std::span<const void* const> in, const Scalar* parameters, void* out)
      : loop_(loop), in_(in), parameters_(parameters), out_(static_cast<std::byte*>(out)) {}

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
    return static_cast<const std::byte*>(in_[k]) + offset;
  }

  void run_whole_vectors(void* out, int64_t offset, int64_t bytes) const {
    Inputs in{};
    for (size_t k = 0; k < in_.size(); ++k) in[k] = input(k, offset);
    loop_(out, in.data(), parameters_, bytes);
  }

  void run_cached(int64_t begin, int64_t end) const {
    const int64_t tail = (end - begin) % kVectorBytes;
    run_whole_vectors(out_ + begin, begin, end - begin - tail);
    if (tail == 0) return;
    alignas(kCacheLine) std::array<std::array<std::byte, kVectorBytes>, kMaxMapInputs> padded{};
    Inputs in{};
    for (size_t k = 0; k < in_.size(); ++k) {
      in[k] = std::memcpy(padded[k].data(), input(k, end - tail), tail);
    }
    loop_(padded[0].data(), in.data(), parameters_, kVectorBytes);
    std::memcpy(out_ + end - tail, padded[0].data(), tail);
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
  const Scalar* parameters_;
  std::byte* out_;
};

template <class F, class T>
void map_plainly(void* out, const void* const* in, const Scalar* parameters, int64_t count,
                 Pass pass) {
  const int64_t bytes = count * int64_t{sizeof(T)};
  if (ComplexNumber<T> || (pass == Pass::kCached && bytes % kVectorBytes == 0)) {
    return map_vectors<F, T>(out, in, parameters, bytes);
  }
  PlainRun(map_vectors<F, T>, {in, F::kArity}, parameters, out).run(bytes, pass);
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
