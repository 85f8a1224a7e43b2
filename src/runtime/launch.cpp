#include "runtime/launch.h"

#include "aclnn/acl_meta.h"
#include "plan/aliasing.h"
#include "runtime/backend_choice.h"
#include "runtime/capture.h"
#include "runtime/context.h"
#include "runtime/device_memory.h"

namespace foothill {
namespace {

void check_address(const Argument& argument, Queue& queue) {
  if (argument.bytes.empty()) return;
  const void* address = argument.address;
  if (address == nullptr) {
    fail(
        ACLNN_ERR_PARAM_NULLPTR,
        "{} has elements but its data is null; give aclCreateTensor or aclSetTensorAddr an address",
        argument.name);
  }
  const int64_t alignment = alignment_of(argument.dtype);
  if ((reinterpret_cast<uintptr_t>(address) & (alignment - 1)) != 0) {
    fail(ACLNN_ERR_PARAM_INVALID, "{} has its data at {}, but {} needs a multiple of {} bytes",
         argument.name, address, name(argument.dtype), alignment);
  }
  check_access(argument.name, address, argument.bytes, ACLNN_ERR_PARAM_INVALID);
  queue.require_reachable(argument.name, argument.address + argument.bytes.begin);
}

}  // namespace

void launch(const Plan& plan, const Arguments& arguments, Workspace workspace, aclrtStream stream) {
  const std::shared_ptr<Stream> target = find_stream(stream);
  Addresses addresses;
  for (const Argument& argument : arguments) {
    check_address(argument, target->queue());
    addresses.push_back(argument.address);
  }
  const std::optional<Plan> rewritten = without_aliasing(plan, addresses);
  const Plan& queued = rewritten ? *rewritten : plan;
  submit_or_capture(*target, work::Launch{plan, queued, arguments, addresses, workspace},
                    [&] { target->queue().launch(queued, addresses); });
}

void check_settings() { backend(); }

}  // namespace foothill
