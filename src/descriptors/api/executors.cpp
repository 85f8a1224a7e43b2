// Entry points for executors.
#include "aclnn/aclnn_base.h"
#include "base/boundary.h"
#include "descriptors/tables.h"
#include "runtime/launch.h"

using namespace foothill;

namespace {

struct Role {
  const char* plural;
  bool inputs;
  bool outputs;
};

constexpr Role kInputs{"input tensors", true, false};
constexpr Role kOutputs{"output tensors", false, true};
constexpr Role kTensors{"tensors", true, true};

Argument& nth_argument(Executor& executor, Role role, size_t index) {
  size_t count = 0;
  for (Argument& argument : executor.arguments) {
    const bool counts = (role.inputs && argument.is_input) || (role.outputs && argument.is_output);
    if (counts && count++ == index) return argument;
  }
  fail(ACLNN_ERR_PARAM_INVALID, "index is {}, but {} has {} {}, numbered from 0", index,
       executor.plan.name, count, role.plural);
}

aclnnStatus set_address(const char* function, Role role, aclOpExecutor* executor, size_t index,
                        aclTensor* tensor, void* address) {
  return guarded(function, [&] {
    Executor& work = find(executors, "executor", executor);
    TensorDescriptor& descriptor = find(tensors, "tensor", tensor);
    Argument& argument = nth_argument(work, role, index);
    if (descriptor.dtype != argument.dtype || descriptor.bytes != argument.bytes) {
      fail(ACLNN_ERR_PARAM_INVALID,
           "tensor does not describe {}, which index {} names; pass the descriptor that "
           "{}GetWorkspaceSize was given",
           argument.name, index, work.plan.name);
    }
    auto* bytes = static_cast<std::byte*>(address);
    if (!argument.bytes.empty()) required("addr", bytes, ACLNN_ERR_PARAM_NULLPTR);
    argument.address = descriptor.data = bytes;
  });
}

}  // namespace

aclnnStatus aclnnInit(const char* /*configPath*/) { return guarded(__func__, check_settings); }

aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return guarded(__func__, [&] { find(executors, "executor", executor).repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return guarded(__func__, [&] {
    find(executors, "executor", executor);
    executors.erase(executor);
  });
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                  void* addr) {
  return set_address(__func__, kInputs, executor, index, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                   void* addr) {
  return set_address(__func__, kOutputs, executor, index, tensor, addr);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, kTensors, executor, index, tensor, addr);
}

aclnnStatus AclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                  void* addr) {
  return set_address(__func__, kInputs, executor, index, tensor, addr);
}

aclnnStatus AclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                   void* addr) {
  return set_address(__func__, kOutputs, executor, index, tensor, addr);
}

aclnnStatus AclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, kTensors, executor, index, tensor, addr);
}
