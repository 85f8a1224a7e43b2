#include "check/work_checker.h"

#include <algorithm>
#include <thread>

#include "acl/acl_rt.h"
#include "aclnn/acl_meta.h"
#include "check/memory/fault_handler.h"
#include "check/memory/masking_backend.h"
#include "check/rules/addresses.h"
#include "check/rules/initialization.h"
#include "check/rules/workspaces.h"

namespace foothill::check {
namespace {

// A NaN in every float type, and a bad index in every integer type.
constexpr uint8_t kWorkspaceFiller = 0xFF;

constexpr std::chrono::seconds kPatienceAtExit{10};

// How a launch changes what is known to be written.
auto follower_of(const Plan& plan, const Touches& touches) {
  if (!std::ranges::all_of(plan.steps, &Step::is_copy)) return follow_writes;
  if (plan.steps.size() != 1 || touches.size() != 2 || touches[1].writes) return follow_move;
  const View& target = plan.steps[0].output;
  const View& source = plan.steps[0].inputs[0];
  const bool keeps_bytes = target.dtype == source.dtype && touches[0].region.is_dense() &&
                           target.layout.strides == source.layout.strides;
  return keeps_bytes ? follow_dense_copy : follow_move;
}

// For what reads tensors: it runs when all earlier work of the queue is done.
void run_in_order(Queue& queue, std::function<void()> read) {
  queue.idle() ? read() : queue.call(std::move(read));
}

}  // namespace

WorkChecker::WorkChecker(const Settings& settings, RuleState& shared_scene, Lock& shared_lock,
                         Backend& masking_backend)
    : rule_state(shared_scene),
      lock(shared_lock),
      backend(masking_backend),
      demands_workspaces(settings.check.workspace),
      finds_non_finite(settings.check.nan),
      can_read_device_memory(settings.device_kind == DeviceKind::kCpu) {}

void WorkChecker::check(const StreamInfo* stream, const Work& work) {
  if (const auto* launch = std::get_if<work::Launch>(&work)) {
    return stream != nullptr ? check_launch(*stream, *launch) : check_launch_in_task(*launch);
  }
  const std::lock_guard guard(lock);
  if (const auto* copy = std::get_if<work::Copy>(&work)) return check_copy(stream, *copy);
  if (const auto* fill = std::get_if<Fill>(&work)) return check_fill(stream, *fill);
  if (const auto* exchange = std::get_if<work::Exchange>(&work)) {
    return check_exchange(*stream, *exchange);
  }
  order.queue(*stream, work);
}

void WorkChecker::check_launch(const StreamInfo& stream, const work::Launch& launch) {
  Touches touches = touches_of(launch);
  std::unique_lock guard(lock);
  admit(touches, ACLNN_ERR_PARAM_INVALID);
  check_operands_on_device(rule_state, touches);
  check_overlaps(rule_state, launch, touches);
  const std::optional<Touch> workspace =
      demands_workspaces ? check_workspace(rule_state, launch, touches) : std::nullopt;
  if (workspace) touches.push_back(*workspace);
  const Epoch epoch = order.queue(stream, launch);
  races.check_queued(touches, epoch);
  std::function<void()> inspection = inspection_of(stream, launch, touches, epoch);
  std::optional<ResultCheck> results;
  if (finds_non_finite && !loss_scaling.excuses_launch()) {
    results = {FiniteCheck::of(launch, rule_state.sites.caller(), backend),
               DataFlow(launch, touches), LaunchRegions(rule_state.blocks, touches)};
  }
  unchecked_launches_[epoch.tick] = Delay::kCallback;
  const auto follow = follower_of(launch.plan, touches);
  postponed.judge(epoch, [this, tick = epoch.tick, is_inspected = inspection != nullptr, follow,
                          launcher = rule_state.sites.caller(), touches = std::move(touches)] {
    if (unchecked_launches_.erase(tick) > 0 && is_inspected)
      unchecked_launches_[tick] = Delay::kInspection;
    follow(rule_state, launcher, touches);
  });
  guard.unlock();  // A full queue makes its caller wait.

  Queue& queue = *stream.queue;
  try {
    if (inspection) run_in_order(queue, std::move(inspection));
    if (results && results->finite && results->finite->overwrites_inputs()) {
      run_in_order(queue, [finite = results->finite] { finite->before_launch(); });
    }
  } catch (...) {
    guard.lock();
    unchecked_launches_.erase(epoch.tick);
    throw;
  }
  if (workspace) {
    queue.fill({launch.workspace.data, workspace->region.span().size(), kWorkspaceFiller});
  }
  if (!results) return;
  guard.lock();
  finite_checks_.insert_or_assign(std::this_thread::get_id(), std::move(*results));
}

// A task group's launch is known only when it runs. By then its pool may rightly have other plans
// for its memory, so regions are not checked.
void WorkChecker::check_launch_in_task(const work::Launch& launch) {
  const Touches touches = touches_of(launch);
  const std::lock_guard guard(lock);
  require_allocated(rule_state, touches, ACLNN_ERR_PARAM_INVALID);
  check_operands_on_device(rule_state, touches);
  check_overlaps(rule_state, launch, touches);
  races.check_immediate(touches);
  follower_of(launch.plan, touches)(rule_state, rule_state.sites.caller(), touches);
}

void WorkChecker::check_results(const StreamInfo* stream, bool accepted) {
  if (!finds_non_finite) return;
  std::unique_lock guard(lock);
  const auto entry = finite_checks_.extract(std::this_thread::get_id());
  if (!entry || !accepted) return;
  ++queued_finite_checks_;
  guard.unlock();
  run_in_order(*stream->queue, [this, results = entry.mapped()] {
    const auto& [finite, flow, regions] = results;
    std::optional<Observation> found = finite ? finite->after_launch() : std::nullopt;
    const std::lock_guard relocked(lock);
    --queued_finite_checks_;
    held_non_finite.follow(flow, finite && finite->wrote_non_finite());
    if (!found) return;
    held_non_finite.hold(
        regions.located(rule_state.blocks, std::move(found->finding), found->bytes), flow);
  });
}

void WorkChecker::check_copy(const StreamInfo* stream, const work::Copy& copy) {
  Touches touches = touches_of(copy.transfer);
  admit(touches, ACL_ERROR_INVALID_PARAM);
  check_direction(rule_state, touches, copy.kind);
  if (copy.kind == ACL_MEMCPY_DEVICE_TO_HOST)
    held_non_finite.note_download(touches[1].region.span());
  const auto verdict = [this, transfer = copy.transfer, touches] {
    follow_copy(rule_state, transfer, touches);
  };
  if (stream != nullptr) reclaim_faults();  // Pinned pages may be about to close.
  if (stream != nullptr && copy.pageable_source) {
    races.check_immediate({touches.back()});  // It is read before the call returns.
    touches.pop_back();
  }
  judge(put_in_order(stream, copy, touches), verdict);
}

void WorkChecker::check_fill(const StreamInfo* stream, const Fill& fill) {
  const Touches touches = touches_of(fill);
  admit(touches, ACL_ERROR_INVALID_PARAM);
  check_fill_target(rule_state, touches.front());
  judge(put_in_order(stream, fill, touches), [this, touches, filler = rule_state.sites.caller()] {
    follow_writes(rule_state, filler, touches);
  });
}

void WorkChecker::check_exchange(const StreamInfo& stream, const work::Exchange& exchange) {
  Touches touches = touches_of(exchange);
  admit(touches, ACL_ERROR_INVALID_PARAM);
  check_operands_on_device(rule_state, touches);
  const std::optional<Epoch> epoch = put_in_order(&stream, exchange, touches);
  // Like a copy, it may move bytes that were never written, such as padding.
  if (!exchange.computes) std::erase_if(touches, [](const Touch& touch) { return !touch.writes; });
  judge(epoch, [this, touches, caller = rule_state.sites.caller()] {
    follow_writes(rule_state, caller, touches);
  });
}

void WorkChecker::admit(const Touches& touches, aclError status) {
  require_allocated(rule_state, touches, status);
  check_regions(rule_state, touches);
  for (const Touch& touch : touches) {
    if (const Block* block = rule_state.blocks.around(touch.region.span()))
      contexts.check_use(*block);
  }
}

std::optional<Epoch> WorkChecker::put_in_order(const StreamInfo* stream, const Work& work,
                                               const Touches& touches) {
  if (stream == nullptr) {
    races.check_immediate(touches);
    return std::nullopt;
  }
  const Epoch epoch = order.queue(*stream, work);
  races.check_queued(touches, epoch);
  return epoch;
}

void WorkChecker::judge(std::optional<Epoch> epoch, std::function<void()> verdict) {
  epoch ? postponed.judge(*epoch, std::move(verdict)) : verdict();
}

// Not for what is behind a callback, whose data the program's destructors may have destroyed.
size_t WorkChecker::await_inspections() {
  const auto deadline = Clock::now() + kPatienceAtExit;
  std::unique_lock guard(lock);
  const uint64_t last_tick = order.latest_tick();  // Other threads may launch more.
  const auto is_any_coming = [&] {
    return (queued_finite_checks_ > 0 && postponed.is_empty()) ||
           std::any_of(unchecked_launches_.begin(), unchecked_launches_.upper_bound(last_tick),
                       [](const auto& launch) { return launch.second == Delay::kInspection; });
  };
  while (is_any_coming() && Clock::now() < deadline) {
    guard.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    guard.lock();
  }
  held_non_finite.release();
  return std::max(unchecked_launches_.size(), queued_finite_checks_);
}

void WorkChecker::restart_in_child() {
  order.restart_in_child();
  postponed.clear();
  races.restart_in_child();
  unchecked_launches_.clear();
  finite_checks_.clear();
  held_non_finite.clear();
  queued_finite_checks_ = 0;
}

std::function<void()> WorkChecker::inspection_of(const StreamInfo& stream,
                                                 const work::Launch& launch, const Touches& touches,
                                                 Epoch epoch) {
  bool wanted = false;
  for (const Step& step : launch.plan.steps) {
    if (can_read_device_memory && can_inspect(step)) {
      wanted = true;
    } else if (step.index() != nullptr) {
      suspects.add(stream, rule_state.sites.caller());
    }
  }
  if (!wanted) return {};
  return [this, epoch, plan = launch.plan, arguments = launch.arguments,
          launcher = rule_state.sites.caller(), regions = LaunchRegions(rule_state.blocks, touches),
          readable = unmasked(rule_state.blocks, launch.plan, launch.addresses)] {
    std::vector<Observation> observations = inspect(plan, arguments, readable, launcher);
    const std::lock_guard guard(lock);
    unchecked_launches_.erase(epoch.tick);
    for (Observation& observation : observations) {
      rule_state.report(
          regions.located(rule_state.blocks, std::move(observation.finding), observation.bytes));
    }
  };
}

}  // namespace foothill::check
