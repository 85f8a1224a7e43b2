#include "cli/ops/plain_call.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "acl/acl.h"
#include "base/layout.h"
#include "base/scalar.h"

namespace foothill::cli {
namespace {

using Kind = Parameter::Kind;
using Sizes = std::vector<int64_t>;

// Each is made once, and kept.
template <auto Create, class... Arguments>
void* kept(const Arguments&... arguments) {
  static auto& made = *new std::map<std::tuple<Arguments...>, void*>;
  const auto [entry, is_new] = made.try_emplace({arguments...});
  if (is_new) entry->second = Create(arguments...);
  return entry->second;
}

aclTensor* create_tensor(DType dtype, const Sizes& shape) {
  return aclCreateTensor(shape.data(), shape.size(), to_acl(dtype), nullptr, 0, ACL_FORMAT_ND,
                         shape.data(), shape.size(), nullptr);
}

aclTensorList* create_list(DType dtype, const Sizes& shape, size_t count) {
  std::vector<const aclTensor*> members(count);
  std::ranges::generate(members, [&] { return create_tensor(dtype, shape); });
  return aclCreateTensorList(members.data(), count);
}

// Null for a dtype that no scalar can have.
aclScalar* create_scalar(DType dtype, int value) {
  if (!kElementTypes.contains(dtype)) return nullptr;
  return aclCreateScalar(const_cast<std::byte*>(Scalar::of(value).to(dtype).data()), to_acl(dtype));
}

aclScalarList* create_scalars(DType dtype, int value) {
  const aclScalar* member = create_scalar(dtype, value);
  return member != nullptr ? aclCreateScalarList(&member, 1) : nullptr;
}

aclIntArray* create_array(const Sizes& values) {
  return aclCreateIntArray(values.data(), values.size());
}

aclBoolArray* create_flags(size_t length) {
  return aclCreateBoolArray(SmallVector<bool, 8>(length, true).data(), length);
}

// Arrays have an entry for each dimension but the batch's and the channels'. Positions and
// paddings are 0, and sizes and steps 1.
Sizes plain_array(std::string_view name, size_t rank) {
  const bool is_zero =
      std::ranges::any_of(std::array{"pad", "Pad", "dim", "index"},
                          [&](auto part) { return name.find(part) != std::string_view::npos; });
  Sizes values(std::max<size_t>(rank, 3) - 2, is_zero ? 0 : 1);
  return values;
}

// A dtype that is asked for is the output's.
aclDataType last_tensors_dtype(const PlainCall& call, const Operator& op) {
  size_t p = op.parameters.size() - 1;
  while (p > 0 && op.parameters[p].kind != Kind::kTensor) --p;
  return to_acl(call.dtype(p));
}

Word argument(const PlainCall& call, const Operator& op, size_t p) {
  if (!call.has(op, p)) return {};
  const PlainCall::Departure& own = call.departures[p];
  switch (op.parameters[p].kind) {
    case Kind::kTensor: return {kept<create_tensor>(call.dtype(p), call.sizes(op, p))};
    case Kind::kTensorList:
      return {kept<create_list>(call.dtype(p), call.sizes(op, p), own.members)};
    case Kind::kScalar: return {kept<create_scalar>(call.dtype(p), own.number.value_or(1))};
    case Kind::kScalarList: return {kept<create_scalars>(call.dtype(p), own.number.value_or(1))};
    case Kind::kIntArray: return {kept<create_array>(call.sizes(op, p))};
    case Kind::kBoolArray: return {kept<create_flags>(own.sizes ? own.sizes->size() : 3)};
    case Kind::kDType: return {nullptr, last_tensors_dtype(call, op)};
    case Kind::kText: return {const_cast<char*>(own.text)};
    case Kind::kNumber: break;
  }
  return {nullptr, own.number.value_or(0)};
}

}  // namespace

Sizes PlainCall::sizes(const Operator& op, size_t parameter) const {
  const auto& [name, kind] = op.parameters[parameter];
  return departures[parameter].sizes.value_or(kind == Kind::kIntArray ? plain_array(name, rank)
                                                                      : Sizes(rank, 1));
}

std::optional<std::string> PlainCall::refusal(const Operator& op,
                                              FunctionRef<void(aclOpExecutor*)> accepted) const {
  SmallVector<Word, 16> words;
  for (size_t p = 0; p < departures.size(); ++p) {
    words.push_back(argument(*this, op, p));
    if (op.parameters[p].has_dtype() && has(op, p) && words.back().pointer == nullptr) {
      return "no argument can have that dtype";
    }
  }
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  words.push_back({&workspace_size});
  words.push_back({&executor});
  if (op.phase_one({words.data(), words.size()}) != ACL_SUCCESS) return aclGetRecentErrMsg();
  accepted(executor);
  aclDestroyAclOpExecutor(executor);
  return std::nullopt;
}

}  // namespace foothill::cli
