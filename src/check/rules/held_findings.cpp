#include "check/rules/held_findings.h"

#include <algorithm>
#include <array>

#include "math/formula_list.h"

namespace foothill::check {
namespace {

// A program that ends without its exit handlers loses held findings, so the wait is short.
constexpr int kLaunchesHeld = 16;

bool discards(const Step& step) {
  using enum Formula;
  if (const auto* normalize = std::get_if<Normalize>(&step.primitive)) {
    return normalize->kind == Normalize::Kind::kSoftmax;
  }
  constexpr std::array kSelections{kWhere,    kMaskedFill,   kNanToNum, kClamp,  kClampMin,
                                   kClampMax, kClampBetween, kMaximum,  kMinimum};
  const auto* map = std::get_if<Map>(&step.primitive);
  return map != nullptr && std::ranges::find(kSelections, map->formula) != kSelections.end();
}

bool overlaps_any(Range bytes, const std::vector<Range>& others) {
  return std::ranges::any_of(others, [&](Range other) { return !common(bytes, other).empty(); });
}

bool any_overlap(const std::vector<Range>& some, const std::vector<Range>& others) {
  return std::ranges::any_of(some, [&](Range bytes) { return overlaps_any(bytes, others); });
}

}  // namespace

DataFlow::DataFlow(const work::Launch& launch, const Touches& touches)
    : is_elementwise(check::is_elementwise(launch.plan)),
      is_predicate(std::ranges::all_of(launch.arguments,
                                       [](const Argument& argument) {
                                         return !argument.is_output ||
                                                argument.dtype == DType::kBool;
                                       })),
      can_discard(std::ranges::any_of(launch.plan.steps, discards)),
      replaces_by_index(std::ranges::any_of(launch.plan.steps, &Step::replaces_by_index)) {
  for (const Touch& touch : touches) {
    (touch.writes ? outputs : inputs).push_back(touch.region.span());
  }
}

void HeldFindings::hold(Finding finding, const DataFlow& flow) {
  held_.push_back({std::move(finding), flow.outputs, kLaunchesHeld});
}

void HeldFindings::follow(const DataFlow& flow, bool wrote_non_finite) {
  for (auto held = held_.begin(); held != held_.end();) {
    held = advance(*held, flow, wrote_non_finite) ? held_.erase(held) : held + 1;
  }
}

bool HeldFindings::advance(Held& held, const DataFlow& flow, bool wrote_non_finite) {
  const bool is_read = !flow.is_predicate && any_overlap(flow.inputs, held.tainted);
  // As in y[y.isinf()] = 0.
  const bool is_patched = flow.replaces_by_index && any_overlap(flow.outputs, held.tainted);
  const bool is_discarded = is_patched || (is_read && flow.can_discard && !wrote_non_finite);
  held.was_discarded |= is_discarded;
  if (is_read && !is_discarded) {
    if (!flow.is_elementwise && (wrote_non_finite || !held.was_discarded)) {
      reporter_.report(held.finding);
      return true;
    }
    held.tainted.insert(held.tainted.end(), flow.outputs.begin(), flow.outputs.end());
  } else {
    std::erase_if(held.tainted, [&](Range bytes) { return overlaps_any(bytes, flow.outputs); });
  }
  if (--held.launches_left > 0) return false;
  if (!held.was_discarded) reporter_.report(held.finding);
  return true;
}

void HeldFindings::note_download(Range source) {
  std::erase_if(held_, [&](const Held& held) {
    if (held.was_discarded || !overlaps_any(source, held.tainted)) return false;
    reporter_.report(held.finding);
    return true;
  });
}

void HeldFindings::release() {
  for (const Held& held : held_) {
    if (!held.was_discarded) reporter_.report(held.finding);
  }
  clear();
}

}  // namespace foothill::check
