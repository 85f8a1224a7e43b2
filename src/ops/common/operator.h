// What an operator's source needs: the two entry points' machinery, and the usual checks.
//
//   aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* self, int64_t dim, aclTensor* out,
//                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
//     return prepare("aclnnFoo", plan_foo, {workspaceSize, executor}, In{"self", self}, dim,
//                    Out{"out", out});
//   }
//   FOOTHILL_PHASE_TWO(aclnnFoo)
//
// prepare looks the handles up and calls plan_foo(Plan&, const Tensor& self, int64_t dim,
// const Tensor& out), which checks its arguments and adds steps.
#pragma once

#include <bit>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "aclnn/aclnn_base.h"
#include "base/boundary.h"
#include "base/float_mode.h"
#include "descriptors/executor.h"
#include "ops/common/checks.h"

namespace foothill::ops {

template <bool IsInput, bool IsOutput>
struct TensorParameter {
  const char* name;
  const aclTensor* handle;
  size_t max_rank = kUsualMaxRank;
};

using In = TensorParameter<true, false>;
using Out = TensorParameter<false, true>;
using InOut = TensorParameter<true, true>;

struct ScalarIn {
  const char* name;
  const aclScalar* handle;
};

// The planner gets Dims.
struct IntsIn {
  const char* name;
  const aclIntArray* handle;
};

// The planner gets std::vector<Tensor>.
struct TensorsIn {
  const char* name;
  const aclTensorList* handle;
};

// The planner gets std::vector<Tensor>, which it may write, and with `is_input` read.
struct TensorsOut {
  const char* name;
  const aclTensorList* handle;
  bool is_input = false;
};

// The planner gets std::vector<Tensor>, of constants.
struct ScalarsIn {
  const char* name;
  const aclScalarList* handle;
};

// The planner gets Dims, of 0 and 1.
struct BoolsIn {
  const char* name;
  const aclBoolArray* handle;
};

// An output whose size along `dim` depends on the data. The planner gets LateTensor.
struct LateOut {
  const char* name;
  const aclTensor* handle;
  size_t dim = 0;
};

// Its shape is the largest possible. aclGetViewShape reports what is stored in `size`.
struct LateTensor : Tensor {
  std::shared_ptr<std::atomic<int64_t>> size;
};

// The planner gets std::string_view.
struct TextIn {
  const char* name;
  const char* handle;
};

// The planner gets DType. A caller may pass any number, which an enum cannot hold.
struct DTypeIn {
  DTypeIn(const char* argument, const aclDataType& dtype)
      : name(argument), value(std::bit_cast<int>(dtype)) {}

  const char* name;
  int value;
};

// A parameter that may be null. The planner gets std::optional.
template <class Parameter>
struct Optional {
  explicit Optional(const Parameter& wrapped) : parameter(wrapped) {}

  Parameter parameter;
};

struct Results {
  uint64_t* workspace_size;
  aclOpExecutor** executor;
};

// Gathers one call's arguments into a new executor, which it destroys again unless it is finished.
class Call {
 public:
  Call(const char* name, Results results);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  template <bool IsInput, bool IsOutput>
  Tensor resolve(const TensorParameter<IsInput, IsOutput>& parameter) {
    return resolve_tensor(parameter.name, parameter.handle, parameter.max_rank, IsInput, IsOutput);
  }
  static Tensor resolve(const ScalarIn& parameter);
  static Dims resolve(const IntsIn& parameter);
  std::vector<Tensor> resolve(const TensorsIn& parameter);
  std::vector<Tensor> resolve(const TensorsOut& parameter);
  static std::vector<Tensor> resolve(const ScalarsIn& parameter);
  static Dims resolve(const BoolsIn& parameter);
  LateTensor resolve(const LateOut& parameter);
  static std::string_view resolve(const TextIn& parameter) { return parameter.handle; }
  static DType resolve(const DTypeIn& parameter);
  template <class Parameter>
  auto resolve(const Optional<Parameter>& optional) {
    return optional.parameter.handle != nullptr ? std::optional(resolve(optional.parameter))
                                                : std::nullopt;
  }
  template <class T>
  requires std::is_arithmetic_v<T>
  static T resolve(T value) { return value; }

  Plan& plan() { return executor_->plan; }
  void check_chip() const;
  void finish();

 private:
  Tensor resolve_tensor(const char* name, const aclTensor* handle, size_t max_rank, bool is_input,
                        bool is_output);
  Tensor stand_in_for(const Tensor& output, bool is_input);

  std::vector<Step> last_steps_;
  Results results_;
  aclOpExecutor* handle_ = nullptr;
  Executor* executor_ = nullptr;
};

// A constructor, because braces evaluate arguments in order, and that order gives them their slots.
struct Planning {
  template <class Planner, class... Resolved>
  Planning(Call& call, const Planner& planner, const Resolved&... arguments) {
    call.check_chip();
    planner(call.plan(), arguments...);
  }
};

[[noreturn]] void refuse_null(const char* name);

template <class Parameter>
void require_present(const Parameter& parameter) {
  if constexpr (requires { parameter.handle; }) {
    if (parameter.handle == nullptr) refuse_null(parameter.name);
  }
}

// Call from a catch block.
aclnnStatus report_refusal(const char* name);

template <class Planner, class... Parameters>
aclnnStatus prepare(const char* name, const Planner& planner, Results results,
                    const Parameters&... parameters) {
  const CallScope scope(name, "GetWorkspaceSize");
  if (scope.interrupts_a_call()) return answer_interrupting_call(name);
  try {
    const StandardFloatMode mode;
    // A null argument outranks every other fault.
    (require_present(parameters), ...);
    Call call(name, results);
    Planning{call, planner, call.resolve(parameters)...};
    call.finish();
    return ACLNN_SUCCESS;
  } catch (...) {
    return report_refusal(name);
  }
}

// Makes a planner whose last argument is the output write to its first argument instead.
template <class Planner>
constexpr auto in_place(Planner planner) {
  return [planner](Plan& plan, const Tensor& self, const auto&... rest) {
    planner(plan, self, rest..., self);
  };
}

}  // namespace foothill::ops

// Scratch belongs to the stream, so only observers look at the workspace.
#define FOOTHILL_PHASE_TWO(Name)                                                         \
  aclnnStatus Name(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,     \
                   aclrtStream stream) {                                                 \
    return foothill::launch_executor(#Name, workspace, workspaceSize, executor, stream); \
  }
