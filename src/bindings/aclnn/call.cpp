#include "bindings/aclnn/call.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "base/boundary.h"
#include "base/float_mode.h"
#include "base/overlap.h"
#include "base/settings.h"
#include "descriptors/tables.h"
#include "plan/observer.h"

namespace foothill::aclnn {

using ops::refuse;
using ops::Tensor;

namespace {

bool is_plain_strided(const TensorDescriptor& tensor) {
  // ggml gives FRACTAL_NZ to weights that it has passed to aclnnTransMatmulWeight.
  return ops::is_plain_format(tensor.format) ||
         (tensor.format == ACL_FORMAT_FRACTAL_NZ && tensor.storage_shape.size() == 1);
}

}  // namespace

Call::Call(const char* name, Results results) : results_(results) {
  if (results.workspace_size == nullptr) ops::refuse_null("workspaceSize");
  if (results.executor == nullptr) ops::refuse_null("executor");
  handle_ = static_cast<aclOpExecutor*>(executors.emplace(name));
  executor_ = executors.find(handle_);
}

Call::~Call() {
  if (handle_ != nullptr) executors.erase(handle_);
}

Tensor Call::tensor(const char* name, const aclTensor* handle, Direction direction, DTypeSet dtypes,
                    size_t max_rank) {
  const TensorDescriptor& descriptor = find(foothill::tensors, name, handle);
  if (descriptor.layout.rank() > max_rank) {
    refuse("{} has rank {} (shape {}); at most {} dimensions are accepted", name,
           descriptor.layout.rank(), to_string(descriptor.layout.shape), max_rank);
  }
  if (!is_plain_strided(descriptor) && !descriptor.is_blocked) {
    refuse(
        "{} has format {}, which is unknown, or blocked without the blocks' storageDims; describe "
        "it as strided data, with ACL_FORMAT_ND",
        name, descriptor.format);
  }
  const auto slot = static_cast<uint32_t>(executor_->arguments.size());
  const Range bytes = descriptor.bytes;
  const bool is_output = direction != Direction::kIn;
  executor_->arguments.emplace_back(name, direction != Direction::kOut, is_output, descriptor.dtype,
                                    descriptor.data, bytes);
  Tensor result(name, descriptor.dtype, slot, bytes.empty() ? 0 : descriptor.offset,
                descriptor.layout);
  require_dtype(result, dtypes);
  if (descriptor.is_blocked) [[unlikely]] {
    return through_blocks(result, descriptor, direction);
  }
  // Clients pass any stride for a dimension of size 1, and for an empty tensor.
  for (size_t d = 0; d < result.rank(); ++d) {
    if (bytes.empty() || result.shape()[d] == 1) result.layout.strides[d] = 0;
  }
  if (is_output && may_overlap_itself(result.layout)) [[unlikely]] {
    result = through_temporary(result, direction);
  }
  return result;
}

// An output that overlaps itself must be stored in row-major order, whatever views the planner
// takes of it. So the planner gets a temporary, which the last step copies to the output.
Tensor Call::through_temporary(const Tensor& output, Direction direction) {
  Tensor temporary = with_view(output, plan().temporary(output.dtype, output.shape()));
  if (direction == Direction::kInOut) plan().add(Copy{}, temporary, output);
  last_steps_.emplace_back(Copy{.ordered = true}, output).set(Copy::kSource, temporary);
  return temporary;
}

// The strides and the offset are those of the tensor before it was blocked.
Tensor Call::through_blocks(const Tensor& tensor, const TensorDescriptor& descriptor,
                            Direction direction) {
  const Dims& stored = descriptor.storage_shape;
  const auto blocking_for = [&](const View& whole) -> std::optional<Blocking> {
    if (!whole.layout.is_row_major() || whole.offset != 0) return std::nullopt;
    Blocking blocking = blocking_of(tensor.name, descriptor.format, whole.shape(), whole.dtype,
                                    stored.back(), ACLNN_ERR_PARAM_INVALID);
    const auto inner = [](const Dims& dims) { return std::span(dims.data(), dims.size()).last(4); };
    const bool fits = stored.size() >= 4 &&
                      element_count(stored) == element_count(blocking.storage_shape) &&
                      std::ranges::equal(inner(stored), inner(blocking.storage_shape));
    return fits ? std::optional(blocking) : std::nullopt;
  };
  // A matrix with a size of 1 is row-major both ways, so only the strides as given tell.
  const size_t rank = tensor.rank();
  const Dims& strides = descriptor.layout.strides;
  const bool has_transposed_strides =
      rank >= 2 && strides[rank - 2] == 1 && strides[rank - 1] == tensor.shape()[rank - 2];
  const auto view_of = [&](bool is_transposed) {
    return is_transposed ? matrices_transposed(tensor) : View(tensor);
  };
  bool is_transposed = has_transposed_strides;
  std::optional<Blocking> blocking = blocking_for(view_of(is_transposed));
  if (!blocking && rank >= 2) {
    is_transposed = !is_transposed;
    blocking = blocking_for(view_of(is_transposed));
  }
  const View whole = view_of(is_transposed);
  if (!blocking || !kElementTypes.contains(tensor.dtype)) {
    refuse(
        "{} has format {}, dtype {}, shape {}, strides {} and storageDims {}; it must be the whole "
        "tensor that those blocks hold, or its transpose, and have whole bytes",
        tensor.name, descriptor.format, name(tensor.dtype), to_string(tensor.shape()),
        to_string(tensor.layout.strides), to_string(stored));
  }
  const ops::Blocked blocked(builder(), *blocking, whole);
  if (direction != Direction::kOut) blocked.load(builder());
  if (direction != Direction::kIn) last_steps_.push_back(blocked.store());
  if (direction == Direction::kOut) blocked_outputs_.push_back(blocked);
  const View elements = blocked.elements(whole.shape());
  return with_view(tensor, is_transposed ? matrices_transposed(elements) : elements);
}

std::vector<Tensor> Call::tensors(const char* name, const aclTensorList* handle,
                                  Direction direction, DTypeSet dtypes) {
  const auto& handles = find(tensor_lists, name, handle);
  std::vector<Tensor> members;
  members.reserve(handles.size());
  executor_->arguments.reserve(executor_->arguments.size() + handles.size() + 1);
  for (const aclTensor* member : handles)
    members.push_back(tensor(name, member, direction, dtypes));
  return members;
}

std::vector<Tensor> Call::nullable_tensors(const char* name, const aclTensorList* handle,
                                           DTypeSet dtypes) {
  std::vector<Tensor> members;
  for (const aclTensor* member : find(tensor_lists, name, handle)) {
    const bool is_none = unless_none(name, member) == nullptr;
    members.push_back(tensor(name, member, Direction::kIn, is_none ? kElementTypes : dtypes));
  }
  return members;
}

ops::DynamicTensor Call::dynamic_output(const char* name, const aclTensor* handle,
                                        DTypeSet dtypes) {
  ops::DynamicTensor output{tensor(name, handle, Direction::kOut, dtypes),
                            std::make_shared<std::atomic<int64_t>>(-1)};
  require_rank(output, 1, kUsualMaxRank);
  return output;
}

SmallVector<chips::TypedArgument, 8> Call::typed_arguments() const {
  SmallVector<chips::TypedArgument, 8> arguments;
  for (const Argument& argument : executor_->arguments) {
    // A list counts once for each dtype that it holds.
    const bool is_repeat = std::ranges::any_of(arguments, [&](const chips::TypedArgument& each) {
      return each.name == argument.name && each.dtype == argument.dtype;
    });
    if (!is_repeat) arguments.push_back({argument.name, argument.dtype});
  }
  return arguments;
}

void Call::judge(std::initializer_list<chips::TypedArgument> dtypes,
                 std::initializer_list<bool> conditions) {
  is_judged_ = true;
  auto arguments = typed_arguments();
  arguments.append(dtypes);
  enforce_chip_limits({*chips::find_operator_rules(executor_->plan.name), arguments, conditions});
}

void Call::judge_refusal(const Error& error) const {
  const Misuse& misuse = error.misuse();
  const bool is_bad_dtype = misuse.kind == Misuse::Kind::kBadDType;
  if (is_judged_ || !(is_bad_dtype || misuse.kind == Misuse::Kind::kNone)) return;
  const auto arguments = typed_arguments();
  const chips::Call call{*chips::find_operator_rules(executor_->plan.name), arguments, {}};
  const Chip& chip = settings().presented_chip();
  const chips::Verdict verdict = chips::judge(call, chip.family).verdict;
  if (verdict == chips::Verdict::kRefused) return enforce_chip_limits(call);
  if (is_bad_dtype && verdict == chips::Verdict::kKnown &&
      call.rules.is_data_tensor(static_cast<const char*>(misuse.subject))) {
    fail({Misuse::Kind::kMissingDType, misuse.subject, misuse.begin}, error.status(),
         "{}. An {} takes that dtype, but Foothill lacks it", error.what(), chip.soc_name);
  }
}

void Call::finish() {
  for (const Step& step : last_steps_) {
    const uint32_t slot = step.inputs[0].slot;
    if (!ops::writes_temporary(plan(), slot)) continue;
    for (const ops::Blocked& output : blocked_outputs_) {
      if (output.store().inputs[0].slot == slot) output.clear_padding(builder());
    }
    plan().steps.push_back(step);
  }
  plan().finish();
  *results_.workspace_size = is_observed() ? workspace_wanted(plan()) : 0;
  *results_.executor = std::exchange(handle_, nullptr);
}

Tensor to_scalar(const char* name, const aclScalar* handle, DTypeSet dtypes) {
  Tensor scalar(name, find(scalars, name, handle));
  require_dtype(scalar, dtypes);
  return scalar;
}

std::vector<Tensor> to_scalars(const char* name, const aclScalarList* handle, DTypeSet dtypes) {
  std::vector<Tensor> members;
  for (const aclScalar* member : find(scalar_lists, name, handle)) {
    members.push_back(to_scalar(name, member, dtypes));
  }
  return members;
}

Dims to_dims(const char* name, const aclIntArray* handle) {
  return Dims(std::span<const int64_t>(find(int_arrays, name, handle)));
}

Dims to_flags(const char* name, const aclBoolArray* handle) {
  Dims flags;
  for (const Bool flag : find(bool_arrays, name, handle)) flags.push_back(cast<int64_t>(flag));
  return flags;
}

std::vector<float> to_floats(const char* name, const aclFloatArray* handle) {
  return find(float_arrays, name, handle);
}

DType to_dtype(const char* name, const aclDataType& dtype) {
  const int number = enum_value(dtype);
  const std::optional<DType> known = from_acl(number);
  if (!known) refuse("{} is {}; pass an aclDataType such as ACL_FLOAT", name, number);
  return *known;
}

const aclTensor* unless_none(const char* name, const aclTensor* handle) {
  const bool is_none = handle == nullptr || find(tensors, name, handle).layout.shape == Dims{0};
  return is_none ? nullptr : handle;
}

const aclTensorList* unless_none(const char* name, const aclTensorList* handle) {
  return handle == nullptr || find(tensor_lists, name, handle).empty() ? nullptr : handle;
}

aclFormat format_of(const aclTensor* handle) {
  return static_cast<aclFormat>(find(tensors, "a tensor", handle).format);
}

void require_null(const char* name, const void* handle) {
  if (handle == nullptr) return;
  fail({Misuse::Kind::kMissingMode, name}, ACLNN_ERR_PARAM_INVALID,
       "{} is given; Foothill lacks that mode, so it must be null", name);
}

void require_zero(const char* name, double value) {
  if (value == 0) return;
  fail({Misuse::Kind::kMissingMode, name}, ACLNN_ERR_PARAM_INVALID,
       "{} is {}; Foothill lacks that mode, so it must be 0", name, value);
}

void publish_size(const ops::DynamicTensor& output, const aclTensor* handle) {
  find(tensors, output.name, handle).dynamic = {output.dim, output.size};
}

aclnnStatus plan_in_scope(const CallScope& scope, const char* name, Results results,
                          RequiredArguments required, FunctionRef<void(Call&)> add_steps) {
  if (scope.interrupts_a_call()) return answer_interrupting_call(name);
  try {
    const StandardFloatMode mode;
    // A null argument has its own status, which takes precedence over any other fault.
    for (const RequiredArgument& argument : required) {
      if (argument.pointer == nullptr) ops::refuse_null(argument.name);
    }
    Call call(name, results);
    try {
      add_steps(call);
    } catch (const Error& error) {
      if (are_calls_judged()) call.judge_refusal(error);
      throw;
    }
    call.finish();
    return ACLNN_SUCCESS;
  } catch (...) {
    std::array<char, 128> function;
    std::snprintf(function.data(), function.size(), "%sGetWorkspaceSize", name);
    return report_current_exception(function.data());
  }
}

}  // namespace foothill::aclnn
