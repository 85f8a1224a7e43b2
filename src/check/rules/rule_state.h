#pragma once

#include "check/memory/blocks.h"
#include "check/report/reporter.h"
#include "check/report/sites.h"

namespace foothill::check {

// What all rules work with, under the checker's lock.
struct RuleState {
  explicit RuleState(const CheckSettings& settings)
      : reporter(settings), sites(reporter.needs_all_frames()) {}

  Reporter reporter;
  Sites sites;
  Blocks blocks;

  // The current call.
  Party party(std::string action) { return {sites.caller(), std::move(action)}; }

  void report(const Finding& finding) { reporter.report(finding); }
  void report(Finding finding, Range bytes) { report(blocks.located(std::move(finding), bytes)); }
};

}  // namespace foothill::check
