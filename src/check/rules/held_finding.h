// Models often compute a NaN or an infinity and then discard it, as in where(x > 0, log(x), 0). So
// a non-finite finding is held back while elementwise operators pass the value on.
#pragma once

#include <optional>
#include <vector>

#include "check/report/reporter.h"
#include "check/touches.h"

namespace foothill::check {

// How one launch passes values from its inputs to its outputs.
struct DataFlow {
  DataFlow(const Plan& plan, const Touches& touches);

  std::vector<Range> inputs;
  std::vector<Range> outputs;
  bool is_elementwise;
  bool selects;  // It can replace a value by another, as where and clamp do.
};

// Under the checker's lock, as launches finish.
class HeldFinding {
 public:
  explicit HeldFinding(Reporter& reporter) : reporter_(reporter) {}

  // `flow` is that of the launch that made the value.
  void hold(Finding finding, const DataFlow& flow);
  void follow(const DataFlow& flow, bool wrote_non_finite);
  // Reports the finding, if there is one.
  void release();
  void drop() { finding_.reset(); }

 private:
  Reporter& reporter_;
  std::optional<Finding> finding_;
  std::vector<Range> tainted_;  // The tensors that were computed from the value.
  int launches_left_ = 0;
};

}  // namespace foothill::check
