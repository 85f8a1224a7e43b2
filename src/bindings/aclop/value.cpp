#include "bindings/aclop/call.h"

namespace foothill::aclop {

Value::Value(const Dims& numbers) : Value(nullptr, "a list", Numbers()) {
  for (const int64_t number : numbers) std::get<Numbers>(content_).push_back(Scalar::of(number));
}

const Value::Content& Value::present() const {
  if (!exists()) refuse("{} is missing", name_);
  return content_;
}

Dims Value::shape() const {
  const auto* own = std::get_if<Tensor>(&content_);
  return own != nullptr ? own->shape() : call_->shape_at(port());
}

DType Value::dtype() const {
  const auto* own = std::get_if<Tensor>(&content_);
  return own != nullptr ? own->dtype : call_->dtype_at(port());
}

Tensor Value::tensor() const {
  const auto* own = std::get_if<Tensor>(&content_);
  return own != nullptr ? *own : call_->tensor_at(port());
}

ops::DynamicTensor Value::dynamic(size_t dim) const {
  if (call_->call_.synchronize == nullptr) {
    refuse("the size of {} depends on the data; call aclopCompileAndExecuteV2", name_);
  }
  ops::DynamicTensor output{tensor(), std::make_shared<std::atomic<int64_t>>(-1)};
  ops::require_rank(output, dim + 1, kUsualMaxRank);
  output.dim = dim;
  call_->dynamic_outputs_.emplace_back(port().number, output);
  return output;
}

Value::Numbers Value::numbers() const {
  if (const auto* own = std::get_if<Numbers>(&present())) return *own;
  if (!std::holds_alternative<Port>(content_)) refuse("{} must be numbers", name_);
  return call_->numbers_at(port());
}

Tensor Value::scalar() const {
  const Numbers all = numbers();
  if (all.size() != 1) refuse("{} has {} numbers; it must have one", name_, all.size());
  return {name_, all[0]};
}

Dims Value::integers() const {
  Dims list;
  for (const Scalar& number : numbers()) list.push_back(number.as<int64_t>());
  return list;
}

std::vector<float> Value::floats() const {
  std::vector<float> list;
  for (const Scalar& number : numbers()) list.push_back(number.as<float>());
  return list;
}

std::string Value::text() const {
  const auto* own = std::get_if<std::string>(&present());
  if (own == nullptr) refuse("{} must be a string", name_);
  return *own;
}

}  // namespace foothill::aclop
