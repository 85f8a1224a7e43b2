#include "ops/elementwise/elementwise.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "math/formulas.h"

namespace foothill::ops {
namespace {

using Given = std::span<const Tensor* const>;

// Looked up here alone, so that a change of a formula does not recompile the operators.
struct Signature {
  DTypeSet types;
  size_t arity;
  size_t parameters;
  bool is_predicate;
};

const Signature& signature_of(Formula formula) {
#define FOOTHILL_SIGNATURE(Name) \
  {math::Name::kTypes, math::Name::kArity, math::Name::kParameters, math::Name::kIsPredicate},
  static constexpr Signature kSignatures[] = {FOOTHILL_FORMULAS(FOOTHILL_SIGNATURE)};
#undef FOOTHILL_SIGNATURE
  return kSignatures[static_cast<size_t>(formula)];
}

// Guards against a wrong declaration, which would otherwise read the output as an input.
void require_matching_operands(Formula formula, Given given) {
  const Signature& signature = signature_of(formula);
  if (given.size() != signature.arity + signature.parameters ||
      !std::ranges::all_of(given.subspan(signature.arity), &Tensor::is_scalar)) {
    throw std::logic_error(fmt::format(
        "the formula {} takes {} inputs and then {} scalars, unlike its operator's declaration",
        name(formula), signature.arity, signature.parameters));
  }
}

DType computing_dtype(Formula formula, DType promoted) {
  const DTypeSet kernels = signature_of(formula).types;
  const bool stays = kernels.contains(DType::kI32) || category(promoted) >= Category::kFloat;
  const DType dtype = stays ? promoted : DType::kF32;
  if (!kernels.contains(math::lane_dtype(dtype))) {
    throw std::logic_error(
        fmt::format("the formula {} has no kernel for {}, which its operator accepts",
                    name(formula), name(dtype)));
  }
  return dtype;
}

// "self (int32) and other (float32)"
template <class Describe>
std::string listed(Given given, const Describe& describe) {
  std::string text;
  for (const Tensor* const& each : given) {
    if (!text.empty()) text += &each == &given.back() ? " and " : ", ";
    text += fmt::format("{} ({})", each->name, describe(*each));
  }
  return text;
}

std::string with_dtypes(Given given) {
  return listed(given, [](const Tensor& each) { return name(each.dtype); });
}

std::string with_shapes(Given given) {
  return listed(given, [](const Tensor& each) { return to_string(each.shape()); });
}

void require_result_shape(const Tensor& out, Given inputs) {
  if (inputs.size() == 1) return require_same_shape(out, *inputs[0]);
  const Dims& first = inputs[0]->shape();
  const auto adds_nothing = [&](const Tensor* each) {
    return each->rank() == 0 || each->shape() == first;
  };
  if (out.shape() == first && std::all_of(inputs.begin() + 1, inputs.end(), adds_nothing)) return;
  std::optional<Dims> shape = first;
  for (const Tensor* each : inputs.subspan(1)) {
    shape = broadcast_shapes(*shape, each->shape());
    if (!shape) {
      refuse("the shapes of {} do not broadcast; counted from the end, sizes must be equal or 1",
             with_shapes(inputs));
    }
  }
  require_shape(out, *shape, "the operands' broadcast shape");
}

bool holds_integers(const Tensor* input) {
  return !input->is_scalar() && category(input->dtype) == Category::kInteger;
}

// Clients pass a float scalar for any dtype, so for an integer result only its value is checked.
void require_usable(const Tensor& parameter, DType dtype, Given given) {
  if (category(dtype) == Category::kComplex) return;
  if (category(parameter.dtype) == Category::kComplex) {
    refuse("{} must be real for a {} result; given are {}", parameter.name, name(dtype),
           with_dtypes(given));
  }
  const Scalar& value = parameter.constant;
  if (category(dtype) == Category::kInteger && !value.is_whole_within(dtype)) {
    refuse("{} is {}; it must be a whole number within the range of the result's dtype, {}",
           parameter.name, to_string(value), name(dtype));
  }
}

}  // namespace

DType Elementwise::promoted(Given given) const {
  const Given members = (promotes_parameters_ ? given : given.first(signature_of(formula_).arity))
                            .subspan(has_condition_ ? 1 : 0);
  if (has_condition_) require_dtype(*given[0], {DType::kBool, DType::kU8});
  std::optional<DType> common;
  for (const Tensor* each : members) {
    if (each->is_scalar()) continue;
    if (!kElementTypes.contains(each->dtype)) require_dtype(*each, accepted_);
    if (common == each->dtype) continue;
    common = common ? promote(*common, each->dtype) : each->dtype;
    if (!common) {
      refuse("{} have no common dtype; uint16, uint32 and uint64 promote only with floats",
             with_dtypes(members));
    }
  }
  DType dtype = common.value_or(DType::kBool);
  for (const Tensor* each : members) {
    if (each->is_scalar()) dtype = promote_with_scalar(dtype, each->dtype);
  }
  if (!accepted_.contains(dtype)) {
    if (members.size() == 1) require_dtype(*members[0], accepted_);
    refuse("{} promote to dtype {}; that must be {}", with_dtypes(members), name(dtype),
           to_string(accepted_));
  }
  return dtype;
}

DType Elementwise::result_dtype(DType computing) const {
  if (signature_of(formula_).is_predicate) return DType::kBool;
  if (!is_real_valued_ || !kComplexTypes.contains(computing)) return computing;
  return computing == DType::kC64 ? DType::kF32 : DType::kF64;
}

void Elementwise::add_steps(PlanBuilder builder, Given given, const Tensor& out) const {
  require_matching_operands(formula_, given);
  const size_t arity = signature_of(formula_).arity;
  const bool is_predicate = signature_of(formula_).is_predicate;
  const DType dtype = computing_dtype(formula_, promoted(given));
  const DType result = result_dtype(dtype);
  if (out.dtype != result) require_dtype(out, kElementTypes);
  if (!can_cast(result, out.dtype)) {
    refuse(
        "{} has dtype {}, to which the {} result of {} cannot be cast; it must be of the same or a "
        "higher category (bool < integer < float < complex)",
        out.name, name(out.dtype), name(result), with_dtypes(given));
  }
  const Given inputs = given.first(arity);
  require_result_shape(out, inputs);

  // A scalar wraps as an integer would. Operands are rounded to 16 bits only to be compared.
  const DType lanes = math::lane_dtype(dtype);
  const bool is_narrow_integer = dtype != lanes && category(dtype) <= Category::kInteger;
  const auto in_lanes = [&](const Scalar& value) {
    return is_narrow_integer || is_predicate ? value.to(dtype).to(lanes) : value.to(lanes);
  };
  Map map{formula_, lanes};
  for (size_t i = arity; i < given.size(); ++i) {
    require_usable(*given[i], dtype, given);
    map.parameters[i - arity] =
        is_predicate ? given[i]->constant.to(lanes) : in_lanes(given[i]->constant);
  }
  if (is_predicate && kFloat16Types.contains(dtype)) {
    if (const auto integers = std::ranges::find_if(inputs, holds_integers);
        integers != inputs.end()) {
      const Tensor rounded = with_view(**integers, builder.empty(dtype, (*integers)->shape()));
      builder.add(Copy{}, rounded, **integers);
      SmallVector<const Tensor*, math::kMaxFormulaValues> changed(given);
      changed[integers - inputs.begin()] = &rounded;
      return add_steps(builder, {changed.data(), changed.size()}, out);
    }
  }
  Step& step = builder.add(map, out);
  for (const Tensor* each : inputs) {
    View& input = step.inputs.emplace_back(*each);
    input.layout.broadcast_to(out.shape());
    if (!each->is_scalar()) continue;
    input.constant = in_lanes(input.constant);
    input.dtype = lanes;
  }
  // The result has to wrap in its own dtype before it is widened.
  if (is_narrow_integer && !is_predicate && out.dtype != dtype) {
    const View wrapped = builder.empty(dtype, out.shape());
    step.output = wrapped;
    builder.add(Copy{}, out, wrapped);
  }
}

}  // namespace foothill::ops
