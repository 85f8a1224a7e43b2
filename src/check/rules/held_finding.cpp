#include "check/rules/held_finding.h"

#include <algorithm>
#include <array>

#include "math/formula_list.h"

namespace foothill::check {
namespace {

// A program that crashes meanwhile loses the finding, so the wait is short.
constexpr int kLaunchesHeld = 16;

bool is_selection(const Step& step) {
  using enum Formula;
  constexpr std::array kSelections{kWhere,    kMaskedFill,   kNanToNum, kClamp,  kClampMin,
                                   kClampMax, kClampBetween, kMaximum,  kMinimum};
  const auto* map = std::get_if<Map>(&step.primitive);
  return map != nullptr && std::ranges::find(kSelections, map->formula) != kSelections.end();
}

}  // namespace

DataFlow::DataFlow(const Plan& plan, const Touches& touches)
    : is_elementwise(check::is_elementwise(plan)),
      selects(std::ranges::any_of(plan.steps, is_selection)) {
  for (const Touch& touch : touches) {
    (touch.writes ? outputs : inputs).push_back(touch.region.span());
  }
}

void HeldFinding::hold(Finding finding, const DataFlow& flow) {
  release();
  finding_ = std::move(finding);
  tainted_ = flow.outputs;
  launches_left_ = kLaunchesHeld;
}

void HeldFinding::follow(const DataFlow& flow, bool wrote_non_finite) {
  if (!finding_) return;
  const bool reads_tainted = std::ranges::any_of(flow.inputs, [&](Range input) {
    return std::ranges::any_of(tainted_, [&](Range each) { return !common(each, input).empty(); });
  });
  if (reads_tainted) {
    if (!flow.is_elementwise) return release();
    if (flow.selects && !wrote_non_finite) return drop();
    tainted_.insert(tainted_.end(), flow.outputs.begin(), flow.outputs.end());
  }
  if (--launches_left_ == 0) release();
}

void HeldFinding::release() {
  if (finding_) reporter_.report(*finding_);
  drop();
}

}  // namespace foothill::check
