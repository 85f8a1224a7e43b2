#include "runtime/chip_limits.h"

#include "base/settings.h"
#include "plan/observer.h"

namespace foothill {

bool are_calls_judged() { return settings().chip || settings().check.enabled; }

void enforce_chip_limits(const chips::Call& call) {
  const Chip& chip = settings().presented_chip();
  const chips::Ruling ruling = chips::judge(call, chip.family);
  notify(&Observer::call_judged, call, ruling);
  if (!settings().chip || ruling.verdict != chips::Verdict::kRefused) return;
  const auto [cause, remedy, source] = explain(call, ruling, chip);
  fail(ruling.rule->status, "{} (FOOTHILL_SOC); {}. Source: {}", cause, remedy, source);
}

void enforce_chip_limit(const chips::RuleSet& limit) {
  if (!are_calls_judged()) return;
  const SmallVector<bool, 8> all_met(limit.rules.size(), true);
  enforce_chip_limits({limit, {}, all_met});
}

}  // namespace foothill
