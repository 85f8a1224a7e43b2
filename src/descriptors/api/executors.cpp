// Entry points for executors.
#include <algorithm>
#include <cstring>
#include <span>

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

bool counts(const Argument& argument, Role role) {
  return (role.inputs && argument.is_input) || (role.outputs && argument.is_output);
}

Argument& nth_argument(Executor& executor, Role role, size_t index) {
  size_t count = 0;
  for (Argument& argument : executor.arguments) {
    if (counts(argument, role) && count++ == index) return argument;
  }
  fail(ACLNN_ERR_PARAM_INVALID, "index is {}, but {} has {} {}, numbered from 0", index,
       executor.plan.name, count, role.plural);
}

// The members of a list are neighbours, and have the list's name.
std::span<Argument> nth_parameter(Executor& executor, Role role, size_t index) {
  size_t count = 0;
  for (std::span<Argument> rest(executor.arguments.data(), executor.arguments.size());
       !rest.empty();) {
    const auto end = std::ranges::find_if(
        rest, [&](const Argument& each) { return std::strcmp(each.name, rest[0].name) != 0; });
    if (counts(rest[0], role) && count++ == index) return {rest.begin(), end};
    rest = {end, rest.end()};
  }
  fail(ACLNN_ERR_PARAM_INVALID, "irIndex is {}, but {} has {} parameters of {}, numbered from 0",
       index, executor.plan.name, count, role.plural);
}

void rebind(const Executor& work, Argument& argument, const aclTensor* tensor, void* address) {
  TensorDescriptor& descriptor = find(tensors, "tensor", tensor);
  if (descriptor.dtype != argument.dtype || descriptor.bytes != argument.bytes) {
    fail(ACLNN_ERR_PARAM_INVALID,
         "tensor does not describe {}, which the index names; pass the descriptor that "
         "{}GetWorkspaceSize was given",
         argument.name, work.plan.name);
  }
  auto* bytes = static_cast<std::byte*>(address);
  if (!argument.bytes.empty()) required("addr", bytes, ACLNN_ERR_PARAM_NULLPTR);
  argument.address = descriptor.data = bytes;
}

aclnnStatus set_address(const char* function, Role role, aclOpExecutor* executor, size_t index,
                        aclTensor* tensor, void* address) {
  return guarded(function, [&] {
    Executor& work = find(executors, "executor", executor);
    find(tensors, "tensor", tensor);
    rebind(work, nth_argument(work, role, index), tensor, address);
  });
}

aclnnStatus set_member_address(const char* function, Role role, aclOpExecutor* executor,
                               size_t index, size_t member, aclTensorList* list, void* address) {
  return guarded(function, [&] {
    Executor& work = find(executors, "executor", executor);
    const std::vector<const aclTensor*>& members = find(tensor_lists, "tensors", list);
    const std::span<Argument> arguments = nth_parameter(work, role, index);
    if (members.size() != arguments.size() || member >= members.size()) {
      fail(ACLNN_ERR_PARAM_INVALID,
           "relativeIndex is {} and tensors has {} members, but {} has {}; pass that list, and one "
           "of its positions",
           member, members.size(), arguments[0].name, arguments.size());
    }
    rebind(work, arguments[member], members[member], address);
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

aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t irIndex,
                                         size_t relativeIndex, aclTensorList* tensorsOfList,
                                         void* addr) {
  return set_member_address(__func__, kInputs, executor, irIndex, relativeIndex, tensorsOfList,
                            addr);
}

aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t irIndex,
                                          size_t relativeIndex, aclTensorList* tensorsOfList,
                                          void* addr) {
  return set_member_address(__func__, kOutputs, executor, irIndex, relativeIndex, tensorsOfList,
                            addr);
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList* tensorsOfList, void* addr) {
  return set_member_address(__func__, kTensors, executor, irIndex, relativeIndex, tensorsOfList,
                            addr);
}

aclnnStatus AclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t irIndex,
                                         size_t relativeIndex, aclTensorList* tensorsOfList,
                                         void* addr) {
  return set_member_address(__func__, kInputs, executor, irIndex, relativeIndex, tensorsOfList,
                            addr);
}

aclnnStatus AclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t irIndex,
                                          size_t relativeIndex, aclTensorList* tensorsOfList,
                                          void* addr) {
  return set_member_address(__func__, kOutputs, executor, irIndex, relativeIndex, tensorsOfList,
                            addr);
}

aclnnStatus AclSetDynamicTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList* tensorsOfList, void* addr) {
  return set_member_address(__func__, kTensors, executor, irIndex, relativeIndex, tensorsOfList,
                            addr);
}
