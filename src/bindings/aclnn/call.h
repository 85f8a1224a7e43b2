// What the generated aclnn entry points are written with. Each converts its C arguments, checks
// their declared dtypes, and calls a planner.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "aclnn/aclnn_base.h"
#include "base/calls.h"
#include "base/function_ref.h"
#include "descriptors/executor.h"
#include "descriptors/tensor.h"
#include "ops/common/blocked.h"
#include "ops/common/checks.h"
#include "runtime/chip_limits.h"

namespace foothill::aclnn {

enum class Direction : uint8_t { kIn, kOut, kInOut };

// The last two parameters of phase 1.
struct Results {
  uint64_t* workspace_size;
  aclOpExecutor** executor;
};

// Gathers one call's tensors into a new executor, which is destroyed unless the call finishes. The
// order in which tensors are added gives them their slots.
class Call {
 public:
  Call(const char* name, Results results);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ops::Tensor tensor(const char* name, const aclTensor* handle, Direction direction,
                     DTypeSet dtypes, size_t max_rank = kUsualMaxRank);
  std::vector<ops::Tensor> tensors(const char* name, const aclTensorList* handle,
                                   Direction direction, DTypeSet dtypes);
  // Inputs, of which one of shape [0] stands for None and may have any dtype.
  std::vector<ops::Tensor> nullable_tensors(const char* name, const aclTensorList* handle,
                                            DTypeSet dtypes);
  ops::DynamicTensor dynamic_output(const char* name, const aclTensor* handle, DTypeSet dtypes);

  // Holds the call to the chip's rules. `dtypes` are the parameters that name one, and `conditions`
  // says which of the operator's limits the call meets.
  void judge(std::initializer_list<chips::TypedArgument> dtypes,
             std::initializer_list<bool> conditions);
  // For a call that Foothill has refused, by the dtypes that it has seen so far. It may throw a
  // better error.
  void judge_refusal(const Error& error) const;
  ops::PlanBuilder builder() { return ops::PlanBuilder(plan()); }
  void finish();

 private:
  Plan& plan() { return executor_->plan; }
  SmallVector<chips::TypedArgument, 8> typed_arguments() const;
  ops::Tensor through_temporary(const ops::Tensor& output, Direction direction);
  ops::Tensor through_blocks(const ops::Tensor& tensor, const TensorDescriptor& descriptor,
                             Direction direction);

  std::vector<Step> last_steps_;
  std::vector<ops::Blocked> blocked_outputs_;
  Results results_;
  bool is_judged_ = false;
  aclOpExecutor* handle_ = nullptr;
  Executor* executor_ = nullptr;
};

ops::Tensor to_scalar(const char* name, const aclScalar* handle, DTypeSet dtypes);
std::vector<ops::Tensor> to_scalars(const char* name, const aclScalarList* handle, DTypeSet dtypes);
Dims to_dims(const char* name, const aclIntArray* handle);
// As 0 and 1.
Dims to_flags(const char* name, const aclBoolArray* handle);
std::vector<float> to_floats(const char* name, const aclFloatArray* handle);
// By reference, since a caller may pass any number, and loading that as an enum is undefined.
DType to_dtype(const char* name, const aclDataType& dtype);

// Null for what clients pass in place of None: a tensor of shape [0], or a list without members.
const aclTensor* unless_none(const char* name, const aclTensor* handle);
const aclTensorList* unless_none(const char* name, const aclTensorList* handle);

// For the conditions of limits.
aclFormat format_of(const aclTensor* handle);

// For the parameters of modes that Foothill lacks.
void require_null(const char* name, const void* handle);
void require_zero(const char* name, double value);

// Lets aclGetViewShape report the size of a dynamic output, once the plan has run.
void publish_size(const ops::DynamicTensor& output, const aclTensor* handle);

struct RequiredArgument {
  const char* name;
  const void* pointer;
};

using RequiredArguments = std::initializer_list<RequiredArgument>;

aclnnStatus plan_in_scope(const CallScope& scope, const char* name, Results results,
                          RequiredArguments required, FunctionRef<void(Call&)> add_steps);

// Phase 1. It is inlined so that the scope sees the entry point's return address.
[[gnu::always_inline]] inline aclnnStatus plan_call(const char* name, Results results,
                                                    RequiredArguments required,
                                                    FunctionRef<void(Call&)> add_steps) {
  const CallScope scope(name, "GetWorkspaceSize");
  return plan_in_scope(scope, name, results, required, add_steps);
}

}  // namespace foothill::aclnn
