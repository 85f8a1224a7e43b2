// Kernels that serve every ordinary formula. All threads take the same branch to it, which costs
// less time than their memory does.
#include "backend/cuda/kernels/elementwise.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "math/formulas.h"

namespace foothill::cuda {
namespace {

// Applies F to as many of the values as it takes.
template <class F, class T>
__device__ T apply_if_ordinary(T a, [[maybe_unused]] T b, [[maybe_unused]] T c,
                               [[maybe_unused]] T d) {
  constexpr size_t kValues = F::kArity + F::kParameters;
  static_assert(F::kArity < math::kMaxFormulaValues || !F::kTypes.contains(DType::kI32),
                "only floats have a kernel that loads four inputs");
  if constexpr (F::kIsTuned || !F::kTypes.contains(kDTypeOf<T>)) {
    return a;
  } else if constexpr (kValues == 1) {
    return F::apply(a);
  } else if constexpr (kValues == 2) {
    return F::apply(a, b);
  } else if constexpr (kValues == 3) {
    return F::apply(a, b, c);
  } else {
    return F::apply(a, b, c, d);
  }
}

// Out of line, so that a kernel has one copy and not one for each element of a thread.
template <class T>
__device__ FOOTHILL_OUT_OF_LINE T apply_formula(Formula formula, T a, T b, T c, T d) {
  switch (formula) {
#define FOOTHILL_CASE(Name) \
  case Formula::k##Name: return apply_if_ordinary<math::Name>(a, b, c, d);
    FOOTHILL_FORMULAS(FOOTHILL_CASE)
#undef FOOTHILL_CASE
    default: return a;
  }
}

// Constants and parameters are held here, so that they are not rounded to T.
template <class T>
struct AnyFormula {
  using Value = Computed<T>;

  Formula formula;
  std::array<bool, math::kMaxFormulaValues> is_in_memory;
  std::array<Value, math::kMaxFormulaValues> fixed;

  __device__ T operator()(T a, T b, T c) const {
    return cast<T>(apply_formula(formula, value(0, a), value(1, b), value(2, c), fixed[3]));
  }

  __device__ T operator()(T a, T b, T c, T d) const {
    return cast<T>(apply_formula(formula, value(0, a), value(1, b), value(2, c), value(3, d)));
  }

  __device__ Value value(size_t position, T loaded) const {
    return is_in_memory[position] ? cast<Value>(loaded) : fixed[position];
  }
};

template <class T>
void apply_any_formula(const Machine& machine, const Map& map, Operands operands) {
  AnyFormula<T> function{map.formula, {}, {}};
  T zero{};
  const Layout repeated{operands[0].shape(), Dims(operands[0].rank(), 0)};
  const Operand unused{reinterpret_cast<std::byte*>(&zero), kDTypeOf<T>, &repeated, true};
  std::array padded{operands[0], unused, unused, unused, unused};
  const size_t arity = operands.size() - 1;
  for (size_t i = 0; i < math::kMaxFormulaValues; ++i) {
    if (i >= arity) {
      function.fixed[i] = map.parameters[i - arity].template as<Computed<T>>();
    } else if (const Operand& input = operands[1 + i]; input.is_constant) {
      function.fixed[i] = Scalar(input.dtype, input.data).template as<Computed<T>>();
    } else {
      function.is_in_memory[i] = true;
      padded.at(1 + i) = input;
    }
  }
  // Wider elements fill the memory's bandwidth without packets.
  constexpr bool kPackets = sizeof(T) <= sizeof(float);
  // A fourth input has kernels of its own, so that the other formulas do not pay for its registers.
  if constexpr (kFloats.contains(kDTypeOf<T>)) {
    if (arity == math::kMaxFormulaValues) {
      return for_each_element<kPackets, T, T, T, T, T>(machine, padded, function);
    }
  }
  for_each_element<kPackets, T, T, T, T>(machine, Operands(padded).first(4), function);
}

constexpr DTypeSet kAnyFormulaTypes = math::kAllLanes | kFloat16Types;

}  // namespace

void apply_any_formula(const Machine& machine, const Map& map, Operands operands) {
  DType dtype = math::lane_dtype(map.dtype);
  const DType stored = operands[0].dtype;
  const auto needs_no_cast = [&](const Operand& each) {
    return each.is_constant || each.dtype == stored;
  };
  if (computed(stored) == dtype && std::all_of(operands.begin(), operands.end(), needs_no_cast)) {
    dtype = stored;
  }
  visit_among<kAnyFormulaTypes>(
      dtype, [&]<class T>(std::type_identity<T>) { apply_any_formula<T>(machine, map, operands); });
}

}  // namespace foothill::cuda
