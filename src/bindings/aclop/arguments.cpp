#include <algorithm>

#include "bindings/aclop/types.h"

namespace foothill::aclop {
namespace {

// The planner writes a temporary, whose elements go to the output in row-major order.
Value through_temporary(const Value& output, DType dtype, const Dims& shape) {
  Call& call = output.call();
  const Tensor out = output.tensor();
  const Tensor temporary = with_view(out, call.builder().empty(dtype, shape));
  call.at_end([&call, out, temporary] {
    call.builder().store(out, call.builder().reshape(temporary, out.shape()));
  });
  return output.with(temporary);
}

[[noreturn]] void refuse_mode(const Value& given, std::string_view accepted) {
  fail({Misuse::Kind::kMissingMode, given.name()}, ACLNN_ERR_PARAM_INVALID,
       "{} selects a mode that Foothill lacks; it must be {}", given.name(), accepted);
}

}  // namespace

Value choice(const Value& text, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, text.text());
  if (found == choices.end()) refuse_mode(text, fmt::format("one of {}", fmt::join(choices, ", ")));
  return int64_t{found - choices.begin()};
}

Value spatial(const Value& numbers) {
  const Dims all = numbers.integers();
  if (all.size() < 3)
    refuse("{} is {}; it must start with N and C", numbers.name(), to_string(all));
  return Dims(std::span(all).subspan(2));
}

Value middle(const Value& numbers) {
  const Dims all = numbers.integers();
  if (all.size() != 4) refuse("{} is {}; it must have 4 numbers", numbers.name(), to_string(all));
  return Dims{all[1], all[2]};
}

Value even(const Value& paddings) {
  const Dims all = paddings.integers();
  Dims each;
  for (size_t i = 0; i < all.size(); i += 2) {
    if (i + 1 == all.size() || all[i] != all[i + 1]) refuse_mode(paddings, "equal on both sides");
    each.push_back(all[i]);
  }
  return each;
}

Value last_of(const Value& numbers) {
  const Dims all = numbers.integers();
  if (all.empty()) refuse("{} is empty", numbers.name());
  return all.back();
}

Value blank_class(const Value& blank, const Value& log_probs) {
  const Dims sizes = log_probs.shape();
  return sizes.empty() || sizes.back() == 0 ? blank : Value(blank.integer() % sizes.back());
}

Value shaped(const Value& tensor, const Value& shape) {
  if (!tensor.exists()) return tensor;
  const Tensor given = tensor.tensor();
  const Dims sizes = shape.integers();
  if (ops::checked_count(sizes, tensor.name()) != given.count()) {
    refuse("{} has shape {}; it must have the elements of {}", tensor.name(),
           to_string(given.shape()), to_string(sizes));
  }
  if (tensor.is_output() && !reshaped(given, sizes))
    return through_temporary(tensor, given.dtype, sizes);
  return tensor.with(tensor.call().builder().reshape(given, sizes));
}

Value flat(const Value& tensor) {
  return tensor.exists() ? shaped(tensor, element_count(tensor.shape())) : tensor;
}

Value typed(const Value& tensor, DType dtype) {
  if (!tensor.exists() || tensor.dtype() == dtype) return tensor;
  const Tensor given = tensor.tensor();
  require_dtype(given, kElementTypes);
  if (tensor.is_output()) return through_temporary(tensor, dtype, given.shape());
  return tensor.with(tensor.call().builder().cast(given, dtype));
}

Value updated(const Value& input, const Value& output) {
  Call& call = output.call();
  if (call.coincide(input, output)) return shaped(output, shape(input));
  const Tensor start = input.tensor();
  require_dtype(start, kElementTypes);
  const Value result = through_temporary(shaped(output, shape(input)), start.dtype, start.shape());
  call.builder().store(result.tensor(), start);
  return result;
}

Value like(const Value& output, const Value& a, const Value& b) {
  const std::optional<Dims> sizes = broadcast_shapes(a.shape(), b.shape());
  return sizes ? shaped(output, *sizes) : output;
}

Value gathered(const Value& output, const Value& table, const Value& index) {
  if (!output.shape().empty()) return output;
  const size_t rank = std::max<size_t>(table.shape().size(), 1) - 1 + index.shape().size();
  return shaped(output, Dims(rank, 1));
}

Value scratch(const Value& model, DType dtype) {
  return model.with(model.call().builder().empty(dtype, model.shape()));
}

void expect(Call& /*call*/, const Value& given, const Value& wanted) {
  if (!given.exists()) return;
  if (wanted.is_text()) {
    if (given.text() != wanted.text()) refuse_mode(given, wanted.text());
  } else if (given.real() != wanted.real()) {
    refuse_mode(given, fmt::to_string(wanted.real()));
  }
}

void zero(Call& call, const Value& output) {
  const Tensor out = output.tensor();
  require_dtype(out, kElementTypes);
  call.builder().store(out, ops::filled(0, {}, out.dtype));
}

}  // namespace foothill::aclop
