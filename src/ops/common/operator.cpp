#include "ops/common/operator.h"

#include <array>
#include <cstdio>
#include <utility>

#include "base/overlap.h"
#include "descriptors/tables.h"
#include "ops/common/chips.h"
#include "plan/observer.h"

namespace foothill::ops {
namespace {

bool is_plain_strided(const TensorDescriptor& tensor) {
  switch (tensor.format) {
    case ACL_FORMAT_ND:
    case ACL_FORMAT_NC:
    case ACL_FORMAT_NCL:
    case ACL_FORMAT_NCHW:
    case ACL_FORMAT_NHWC:
    case ACL_FORMAT_HWCN:
    case ACL_FORMAT_NCDHW:
    case ACL_FORMAT_NDHWC: return true;
    // This is how ggml labels weights that it believes to have been rearranged.
    case ACL_FORMAT_FRACTAL_NZ: return tensor.storage_shape.size() == 1;
    default: return false;
  }
}

}  // namespace

Call::Call(const char* name, Results results) : results_(results) {
  if (results.workspace_size == nullptr) refuse_null("workspaceSize");
  if (results.executor == nullptr) refuse_null("executor");
  handle_ = static_cast<aclOpExecutor*>(executors.emplace(name));
  executor_ = executors.find(handle_);
}

Call::~Call() {
  if (handle_ != nullptr) executors.erase(handle_);
}

Tensor Call::resolve_tensor(const char* name, const aclTensor* handle, size_t max_rank,
                            bool is_input, bool is_output) {
  const TensorDescriptor& descriptor = find(tensors, name, handle);
  if (descriptor.layout.rank() > max_rank) {
    refuse("{} has rank {} (shape {}); at most {} dimensions are accepted", name,
           descriptor.layout.rank(), to_string(descriptor.layout.shape), max_rank);
  }
  if (!is_plain_strided(descriptor)) {
    refuse(
        "{} has format {}, which is blocked or unknown; describe it as strided data, with "
        "ACL_FORMAT_ND",
        name, descriptor.format);
  }
  const auto slot = static_cast<uint32_t>(executor_->arguments.size());
  const Range bytes = descriptor.bytes;
  executor_->arguments.emplace_back(name, is_input, is_output, descriptor.dtype, descriptor.data,
                                    bytes);
  Tensor tensor(name, descriptor.dtype, slot, bytes.empty() ? 0 : descriptor.offset,
                descriptor.layout);
  // A stride that is never taken may be any number at all.
  for (size_t d = 0; d < tensor.rank(); ++d) {
    if (bytes.empty() || tensor.shape()[d] == 1) tensor.layout.strides[d] = 0;
  }
  if (is_output && may_overlap_itself(tensor.layout) && kElementTypes.contains(tensor.dtype))
      [[unlikely]] {
    return stand_in_for(tensor, is_input);
  }
  return tensor;
}

// An output that overlaps itself is stored in row-major order, whatever views the planner takes.
Tensor Call::stand_in_for(const Tensor& output, bool is_input) {
  Tensor temporary = standing_for(output, plan().temporary(output.dtype, output.shape()));
  if (is_input) plan().add(Copy{}, temporary, output);
  last_steps_.emplace_back(Copy{.ordered = true}, output).inputs.push_back(temporary);
  return temporary;
}

Tensor Call::resolve(const ScalarIn& parameter) {
  return {parameter.name, find(scalars, parameter.name, parameter.handle)};
}

Dims Call::resolve(const IntsIn& parameter) {
  return Dims(std::span<const int64_t>(find(int_arrays, parameter.name, parameter.handle)));
}

std::vector<Tensor> Call::resolve(const TensorsIn& parameter) {
  const auto& handles = find(tensor_lists, parameter.name, parameter.handle);
  std::vector<Tensor> members;
  members.reserve(handles.size());
  for (const aclTensor* handle : handles) members.push_back(resolve(In{parameter.name, handle}));
  return members;
}

std::vector<Tensor> Call::resolve(const TensorsOut& parameter) {
  std::vector<Tensor> members;
  for (const aclTensor* handle : find(tensor_lists, parameter.name, parameter.handle)) {
    members.push_back(
        resolve_tensor(parameter.name, handle, kUsualMaxRank, parameter.is_input, true));
  }
  return members;
}

std::vector<Tensor> Call::resolve(const ScalarsIn& parameter) {
  std::vector<Tensor> members;
  for (const aclScalar* handle : find(scalar_lists, parameter.name, parameter.handle)) {
    members.push_back(resolve(ScalarIn{parameter.name, handle}));
  }
  return members;
}

Dims Call::resolve(const BoolsIn& parameter) {
  Dims flags;
  for (const Bool flag : find(bool_arrays, parameter.name, parameter.handle)) {
    flags.push_back(cast<int64_t>(flag));
  }
  return flags;
}

LateTensor Call::resolve(const LateOut& parameter) {
  LateTensor tensor{resolve(Out{parameter.name, parameter.handle}),
                    std::make_shared<std::atomic<int64_t>>(-1)};
  require_rank(tensor, parameter.dim + 1, kUsualMaxRank);
  find(tensors, parameter.name, parameter.handle).late = {parameter.dim, tensor.size};
  return tensor;
}

DType Call::resolve(const DTypeIn& parameter) {
  const std::optional<DType> dtype = from_acl(parameter.value);
  if (!dtype) {
    refuse("{} is {}; pass an aclDataType such as ACL_FLOAT", parameter.name, parameter.value);
  }
  return *dtype;
}

void Call::check_chip() const { check_chip_support(executor_->plan.name, executor_->arguments); }

void Call::finish() {
  for (const Step& step : last_steps_) plan().steps.push_back(step);
  *results_.workspace_size = is_observed() ? workspace_wanted(plan()) : 0;
  *results_.executor = std::exchange(handle_, nullptr);
}

void refuse_null(const char* name) {
  fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null; it is required", name);
}

aclnnStatus report_refusal(const char* name) {
  std::array<char, 128> function;
  std::snprintf(function.data(), function.size(), "%sGetWorkspaceSize", name);
  return report_current_exception(function.data());
}

}  // namespace foothill::ops
