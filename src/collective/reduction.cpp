#include "collective/reduction.h"

#include "base/float_mode.h"
#include "math/combine.h"

namespace foothill::collective {
namespace {

template <Reducer How, class T>
T reduced(T a, T b) {
  if constexpr (Float16<T>) {
    return narrow<T>(reduced<How>(widen(a), widen(b)));
  } else if constexpr (How == Reducer::kSum) {
    return math::combine<math::Combine::kAdd>(a, b);
  } else if constexpr (How == Reducer::kProduct) {
    return math::combine<math::Combine::kMultiply>(a, b);
  } else {
    const T chosen = (How == Reducer::kMax ? a > b : a < b) ? a : b;
    return a != a ? a : chosen;  // NOLINT(misc-redundant-expression): true of a NaN.
  }
}

template <Reducer How, class T>
void combine(void* out, const void* a, const void* b, size_t count) {
  const StandardFloatMode mode;
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    static_cast<T*>(out)[i] =
        reduced<How>(static_cast<const T*>(a)[i], static_cast<const T*>(b)[i]);
  }
}

}  // namespace

Reduction reduction_of(DType dtype, Reducer reducer) {
  Reduction result{};
  visit_element_type(dtype, [&]<class T>(std::type_identity<T>) {
    if constexpr (kReducibleTypes.contains(kDTypeOf<T>)) {
      constexpr std::array kCombiners{combine<Reducer::kSum, T>, combine<Reducer::kProduct, T>,
                                      combine<Reducer::kMax, T>, combine<Reducer::kMin, T>};
      result = {sizeof(T), kCombiners[static_cast<size_t>(reducer)]};
    }
  });
  return result;
}

}  // namespace foothill::collective
