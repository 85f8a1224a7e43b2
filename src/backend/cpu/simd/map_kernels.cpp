#include <utility>

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/simd/target.h"
#include "math/formulas.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

template <class T>
constexpr bool kInPairs = std::is_same_v<T, BFloat16>;

// The elements of one turn of the loop.
template <class T>
constexpr int64_t kTurn = (kInPairs<T> ? 2 : 1) * Pack<Computed<T>>::kLanes;

template <class F, class T, size_t... I>
HWY_NOINLINE void map_whole_turns(T* out, std::array<const T*, F::kArity> in, int64_t count) {
  for (int64_t i = 0; i < count; i += kTurn<T>) {
    (prefetch_stream(in[I] + i), ...);
    prefetch_stream(out + i);
    if constexpr (kInPairs<T>) {
      const std::array pairs{BFloat16Pairs::load(in[I] + i)...};
      BFloat16Pairs{math::apply_stored<F, T>(pairs[I].even...),
                    math::apply_stored<F, T>(pairs[I].odd...)}
          .store(out + i);
    } else {
      store(math::apply_stored<F, T>(load(in[I] + i)...), out + i);
    }
  }
}

template <class F, class T, size_t... I>
void map(void* out_bytes, const void* const* in_bytes, int64_t count) {
  T* out = static_cast<T*>(out_bytes);
  const std::array in{static_cast<const T*>(in_bytes[I])...};
  if constexpr (ComplexNumber<T>) {
    for (int64_t i = 0; i < count; ++i) out[i] = F::apply(in[I][i]...);
  } else {
    const int64_t whole = count - count % kTurn<T>;
    map_whole_turns<F, T, I...>(out, in, whole);
    if (whole == count) return;
    // The tail goes through the same code.
    std::array<std::array<T, kTurn<T>>, F::kArity> padded;
    (pad_tail(padded[I], in[I] + whole, count - whole), ...);
    map_whole_turns<F, T, I...>(padded[0].data(), {padded[I].data()...}, kTurn<T>);
    store_tail(out + whole, padded[0], count - whole);
  }
}

template <class F, class T, size_t... I>
constexpr MapKernel map_kernel(std::index_sequence<I...> /*inputs*/) {
  static_assert(F::kArity <= kMaxMapInputs);
  return map<F, T, I...>;
}

}  // namespace

void add_map_kernels(Kernels& kernels) {
  math::for_each_formula([&]<class F>(Formula formula, std::type_identity<F>) {
    for_each_element_type([&]<class T>(std::type_identity<T>) {
      if constexpr (F::kTypes.contains(kDTypeOf<T>)) {
        kernels.map[static_cast<size_t>(formula)][ordinal(kDTypeOf<T>)] =
            map_kernel<F, T>(std::make_index_sequence<F::kArity>{});
      }
    });
  });
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
