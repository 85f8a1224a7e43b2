// Plans an elementwise operator by the shared rules of promotion, broadcasting and casts.
#pragma once

#include <span>

#include "math/formula_list.h"
#include "ops/common/checks.h"

namespace foothill::ops {

inline constexpr DTypeSet kNumberTypes = kCommonIntegers | kFloats;
inline constexpr DTypeSet kOrderedTypes = kBoolType | kNumberTypes;

// A plain number, as a scalar argument.
template <class T>
Tensor scalar_named(const char* name, T value) {
  return {name, Scalar::of(value)};
}

// A planner. Its arguments are the formula's inputs, as tensors or scalars, then the
// formula's parameters, and then the output.
class Elementwise {
 public:
  // `accepted` lists what the inputs may promote to. If the formula has no kernel for integers,
  // those give float32.
  constexpr Elementwise(Formula formula, DTypeSet accepted)
      : formula_(formula), accepted_(accepted) {}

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
  void operator()(PlanBuilder builder, const Tensors&... arguments) const {
    const std::array<const Tensor*, sizeof...(Tensors)> all{&arguments...};
    add_steps(builder, {all.data(), all.size() - 1}, *all.back());
  }

 private:
  using Given = std::span<const Tensor* const>;

  DType promoted(Given given) const;
  DType result_dtype(DType computing) const;
  void add_steps(PlanBuilder builder, Given given, const Tensor& out) const;

  Formula formula_;
  DTypeSet accepted_;
  bool promotes_parameters_ = false;
  bool has_condition_ = false;
  bool is_real_valued_ = false;
};

}  // namespace foothill::ops
