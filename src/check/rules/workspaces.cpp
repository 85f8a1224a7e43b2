#include "check/rules/workspaces.h"

#include <fmt/format.h>

#include "base/arithmetic.h"

namespace foothill::check {
namespace {

constexpr int64_t kLargestWorkspace = 16 * kMiB;

// Empty if there is none.
std::string flaw_of(RuleState& rule_state, const Workspace& given, const Region& needed,
                    const Touches& operands) {
  const int64_t size = needed.span().size();
  if (given.data == nullptr)
    return fmt::format("workspace is null, but {} bytes were asked for", size);
  if (given.size < static_cast<uint64_t>(size)) {
    return fmt::format("workspaceSize is {}, but {} bytes were asked for", given.size, size);
  }
  const Block* block = rule_state.blocks.around(needed.span());
  if (block == nullptr || block->is_pinned()) return "workspace is in host memory";
  if (block->freer) return "workspace is in memory that was freed";
  if (!block->holds(needed.span())) {
    return fmt::format("workspace leaves its allocation before the {} bytes that were asked for",
                       size);
  }
  for (const Touch& operand : operands) {
    if (intersect(operand.region, needed))
      return fmt::format("workspace overlaps {}", operand.name);
  }
  return {};
}

}  // namespace

int64_t workspace_size(const Plan& plan) {
  return round_up(std::min(plan.cost(), kLargestWorkspace), kAllocationAlignment);
}

std::optional<Touch> check_workspace(RuleState& rule_state, const work::Launch& launch,
                                     const Touches& operands) {
  const int64_t size = workspace_size(launch.plan);
  if (size == 0 || !launch.workspace.is_parameter) return std::nullopt;
  Touch touch{{.name = "workspace", .writes = true, .is_workspace = true},
              Region(shifted({0, size}, address_of(launch.workspace.data)))};
  const std::string flaw = flaw_of(rule_state, launch.workspace, touch.region, operands);
  if (flaw.empty()) return touch;
  rule_state.report(
      {Id::kWorkspace,
       flaw,
       "pass device memory of the size that GetWorkspaceSize gave, which nothing else "
       "uses until the operator has finished",
       {rule_state.party(touch.describe())}},
      launch.workspace.data != nullptr ? touch.region.span() : Range());
  return std::nullopt;
}

}  // namespace foothill::check
