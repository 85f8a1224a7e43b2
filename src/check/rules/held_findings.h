// Models often compute a NaN or an infinity and then discard it, as in where(x > 0, log(x), 0). So
// a non-finite finding is held back for a few launches, while the checker sees where the value
// goes.
#pragma once

#include <vector>

#include "check/report/reporter.h"
#include "check/touches.h"

namespace foothill::check {

// How one launch passes values from its inputs to its outputs.
struct DataFlow {
  DataFlow(const work::Launch& launch, const Touches& touches);

  std::vector<Range> inputs;
  std::vector<Range> outputs;
  bool is_elementwise;
  bool is_predicate;  // Its output is a mask, which carries no NaN.
  bool can_discard;   // It is a where, a clamp, a softmax or the like.
  bool replaces_by_index;
};

// Under the checker's lock, as launches finish.
class HeldFindings {
 public:
  explicit HeldFindings(Reporter& reporter) : reporter_(reporter) {}

  // `flow` is that of the launch that made the value.
  void hold(Finding finding, const DataFlow& flow);
  void follow(const DataFlow& flow, bool wrote_non_finite);
  void note_download(Range source);
  // Reports those whose value has not been discarded.
  void release();
  void clear() { held_.clear(); }

 private:
  struct Held {
    Finding finding;
    std::vector<Range> tainted;  // The tensors that hold the value, or were computed from it.
    int launches_left;
    bool was_discarded = false;  // By one of its uses. Another may still let it spread.
  };

  // Returns whether the finding is settled.
  bool advance(Held& held, const DataFlow& flow, bool wrote_non_finite);

  Reporter& reporter_;
  std::vector<Held> held_;
};

}  // namespace foothill::check
