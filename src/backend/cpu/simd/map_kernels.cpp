#include "backend/cpu/simd/functions.h"
#include "backend/cpu/simd/plain_map.h"
#include "backend/cpu/simd/target.h"
#include "backend/cpu/simd/tuned_map.h"
#include "math/formulas.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

template <class F, class T>
constexpr MapKernel kernel_of() {
  static_assert(F::kArity <= kMaxMapInputs);
  if constexpr (!F::kTypes.contains(kDTypeOf<T>)) {
    return nullptr;
  } else if constexpr (F::kIsTuned) {
    return tuned::kernel<F, T>(std::make_index_sequence<F::kArity>{});
  } else {
    return map_plainly<F, T>;
  }
}

template <class F, class... T>
constexpr ByDType<MapKernel> kernels_of(std::type_identity<std::tuple<T...>> /*types*/) {
  return {kernel_of<F, T>()...};
}

#define FOOTHILL_KERNELS(Name) kernels_of<math::Name>(std::type_identity<ElementTypes>{}),
#define FOOTHILL_TAKES_REPEATS(Name) kTakesRepeats<math::Name>,
constexpr MapKernels kTable{{FOOTHILL_FORMULAS(FOOTHILL_KERNELS)},
                            {FOOTHILL_FORMULAS(FOOTHILL_TAKES_REPEATS)}};
#undef FOOTHILL_TAKES_REPEATS
#undef FOOTHILL_KERNELS

}  // namespace

void add_map_kernels(Kernels& kernels) { kernels.map = &kTable; }

}  // namespace foothill::cpu::FOOTHILL_TARGET
