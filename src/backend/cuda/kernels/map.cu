// A tuned formula gets kernels of its own. All others share those of any_formula.cu.
#include "backend/cuda/kernels/elementwise.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "math/formulas.h"

namespace foothill::cuda {
namespace {

template <class F, class T>
struct Apply {
  template <class... Operand>
  __device__ T operator()(Operand... operands) const {
    return cast<T>(math::apply_stored<F, T>(cast<Computed<T>>(operands)...));
  }
};

template <class T, size_t>
using Repeated = T;

template <class F, class T, size_t... I>
void apply(const Machine& machine, Operands operands, std::index_sequence<I...> /*inputs*/) {
  for_each_element<true, T, Repeated<T, I>...>(machine, operands, Apply<F, T>{});
}

template <class F>
void apply(const Machine& machine, DType dtype, Operands operands) {
  visit_among<F::kTypes>(dtype, [&]<class T>(std::type_identity<T>) {
    apply<F, T>(machine, operands, std::make_index_sequence<F::kArity>{});
  });
}

}  // namespace

void run(const Machine& machine, const Map& map, Operands operands) {
  bool is_done = false;
  math::for_each_formula([&]<class F>(Formula formula, std::type_identity<F>) {
    if constexpr (F::kIsTuned) {
      if (formula != map.formula) return;
      apply<F>(machine, map.dtype, operands);
      is_done = true;
    }
  });
  if (!is_done) apply_any_formula(machine, map, operands);
}

}  // namespace foothill::cuda
