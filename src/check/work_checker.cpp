#include "check/work_checker.h"

#include "aclnn/acl_meta.h"
#include "check/memory/masking_backend.h"
#include "check/rules/addresses.h"
#include "check/rules/initialization.h"
#include "check/rules/workspaces.h"

namespace foothill::check {
namespace {

// A NaN in every float type, and a bad index in every integer type.
constexpr uint8_t kWorkspaceFiller = 0xFF;

}  // namespace

WorkChecker::WorkChecker(const Settings& settings, Scene& shared_scene, Lock& shared_lock)
    : scene(shared_scene),
      lock(shared_lock),
      demands_workspaces(settings.check.workspace),
      can_read_device_memory(settings.device_kind == DeviceKind::kCpu) {}

void WorkChecker::check(const StreamInfo* stream, const Work& work) {
  if (const auto* launch = std::get_if<work::Launch>(&work)) return check_launch(*stream, *launch);
  const std::lock_guard guard(lock);
  if (const auto* copy = std::get_if<work::Copy>(&work)) return check_copy(stream, *copy);
  if (const auto* fill = std::get_if<Fill>(&work)) return check_fill(stream, *fill);
  order.queue(*stream, work);
}

void WorkChecker::check_launch(const StreamInfo& stream, const work::Launch& launch) {
  Touches touches = touches_of(launch);
  std::unique_lock guard(lock);
  admit(touches, ACLNN_ERR_PARAM_INVALID);
  check_operands_on_device(scene, touches);
  check_overlaps(scene, launch, touches);
  const std::optional<Touch> workspace =
      demands_workspaces ? check_workspace(scene, launch, touches) : std::nullopt;
  if (workspace) touches.push_back(*workspace);
  put_in_order(&stream, launch, touches);
  follow_writes(scene, touches);
  std::function<void()> inspection = inspection_of(stream, launch);
  guard.unlock();  // A full queue makes its caller wait.

  Queue& queue = *stream.queue;
  if (inspection) queue.idle() ? inspection() : queue.call(std::move(inspection));
  if (workspace) {
    queue.fill({launch.workspace.data, workspace->region.span().size(), kWorkspaceFiller});
  }
}

void WorkChecker::check_copy(const StreamInfo* stream, const work::Copy& copy) {
  Touches touches = touches_of(copy.transfer);
  admit(touches, ACL_ERROR_INVALID_PARAM);
  check_direction(scene, touches, copy.kind);
  follow_copy(scene, copy.transfer, touches);
  if (stream != nullptr && copy.pageable_source) {
    races.check_immediate({touches.back()});  // It is read before the call returns.
    touches.pop_back();
  }
  put_in_order(stream, copy, touches);
}

void WorkChecker::check_fill(const StreamInfo* stream, const Fill& fill) {
  const Touches touches = touches_of(fill);
  admit(touches, ACL_ERROR_INVALID_PARAM);
  check_fill_target(scene, touches.front());
  follow_writes(scene, touches);
  put_in_order(stream, fill, touches);
}

void WorkChecker::admit(const Touches& touches, aclError status) {
  require_allocated(scene, touches, status);
  for (const Touch& touch : touches) {
    if (const Block* block = scene.blocks.around(touch.region.span())) contexts.check_use(*block);
  }
}

void WorkChecker::put_in_order(const StreamInfo* stream, const Work& work, const Touches& touches) {
  if (stream == nullptr) return races.check_immediate(touches);
  races.check_queued(touches, order.queue(*stream, work));
}

std::function<void()> WorkChecker::inspection_of(const StreamInfo& stream,
                                                 const work::Launch& launch) {
  bool wanted = false;
  for (const Step& step : launch.plan.steps) {
    if (can_read_device_memory && can_inspect(step)) {
      wanted = true;
    } else if (step.has_indices()) {
      suspects.add(stream, scene.sites.caller());
    }
  }
  if (!wanted) return {};
  return [this, plan = launch.plan, arguments = launch.arguments, launcher = scene.sites.caller(),
          readable = unmasked(scene.blocks, launch.plan, launch.addresses)] {
    for (Observation& observation : inspect(plan, arguments, readable, launcher)) {
      const std::lock_guard guard(lock);
      scene.report(std::move(observation.finding), observation.bytes);
    }
  };
}

}  // namespace foothill::check
