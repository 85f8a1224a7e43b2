// Plans an elementwise operator by the shared rules of promotion, broadcasting and casts.
#pragma once

#include <span>

#include "math/formulas.h"
#include "ops/common/operator.h"

namespace foothill::ops {

inline constexpr DTypeSet kNumberTypes = kCommonIntegers | kFloats;
inline constexpr DTypeSet kOrderedTypes = kBoolType | kNumberTypes;

// Other elements, which messages call by the name of `argument`.
inline Tensor standing_for(Tensor argument, const View& elements) {
  static_cast<View&>(argument) = elements;
  return argument;
}

// A plain number, as a scalar argument.
template <class T>
Tensor scalar_named(const char* name, T value) {
  return {name, Scalar::of(value)};
}

// A planner for `prepare`. Its arguments are the formula's inputs, as tensors or scalars, then the
// formula's parameters, and then the output.
class Elementwise {
 public:
  // `accepted` lists what the inputs may promote to. If the formula has no kernel for integers,
  // those give float32.
  template <class F>
  static consteval Elementwise of(DTypeSet accepted) {
    const Elementwise rule(math::kFormulaOf<F>, F::kArity, accepted,
                           F::kTypes.contains(DType::kI32), F::kIsPredicate);
    for (size_t i = 0; i < kElementTypeCount; ++i) {
      const auto dtype = static_cast<DType>(i);
      if (accepted.contains(dtype) &&
          !F::kTypes.contains(math::lane_dtype(rule.computing_dtype(dtype)))) {
        formula_lacks_a_kernel_for_an_accepted_dtype();
      }
    }
    return rule;
  }

  // Lets the parameters raise the category of the result, as a scalar input does.
  consteval Elementwise promoting_parameters() const {
    Elementwise rule = *this;
    rule.promotes_parameters_ = true;
    return rule;
  }

  // The first input only chooses between the others, and takes no part in promotion.
  consteval Elementwise with_condition() const {
    Elementwise rule = *this;
    rule.has_condition_ = true;
    return rule;
  }

  // Of a complex result, only the real part counts.
  consteval Elementwise real_valued() const {
    Elementwise rule = *this;
    rule.is_real_valued_ = true;
    return rule;
  }

  template <class... Tensors>
  void operator()(Plan& plan, const Tensors&... arguments) const {
    const std::array<const Tensor*, sizeof...(Tensors)> all{&arguments...};
    add_steps(plan, {all.data(), all.size() - 1}, *all.back());
  }

 private:
  using Given = std::span<const Tensor* const>;

  constexpr Elementwise(Formula formula, size_t arity, DTypeSet accepted, bool keeps_integers,
                        bool is_predicate)
      : formula_(formula),
        arity_(arity),
        accepted_(accepted),
        keeps_integers_(keeps_integers),
        is_predicate_(is_predicate) {}

  // Never defined: to call it is to stop the compiler.
  static void formula_lacks_a_kernel_for_an_accepted_dtype();

  constexpr DType computing_dtype(DType promoted) const {
    return keeps_integers_ || category(promoted) >= Category::kFloat ? promoted : DType::kF32;
  }

  DType promoted(Given given) const;
  DType result_dtype(DType computing) const;
  void add_steps(Plan& plan, Given given, const Tensor& out) const;

  Formula formula_;
  size_t arity_;
  DTypeSet accepted_;
  bool keeps_integers_;
  bool is_predicate_;
  bool promotes_parameters_ = false;
  bool has_condition_ = false;
  bool is_real_valued_ = false;
};

}  // namespace foothill::ops
