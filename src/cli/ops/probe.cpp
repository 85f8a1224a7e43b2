#include "cli/ops/probe.h"

#include <optional>
#include <set>

#include "acl/acl.h"
#include "cli/ops/mending.h"
#include "descriptors/tables.h"
#include "plan/support.h"

namespace foothill::cli {
namespace {

constexpr size_t kDTypeCount = kDTypeSizes.size();

// Trying every mix of dtypes would take seconds for each operator. This finds one accepted call,
// tries it with each shared dtype, and from each that is accepted changes one argument at a time.
class Prober {
 public:
  explicit Prober(const Operator& op) : op_(op), accepted_(op.parameters.size()) {}

  Abilities explore() {
    if (std::optional<PlainCall> first = find_accepted_call(op_)) {
      std::vector<PlainCall> anchors;
      for (size_t dtype = 0; dtype < kDTypeCount; ++dtype) {
        first->shared_dtype = static_cast<DType>(dtype);
        if (accepts(*first)) anchors.push_back(*first);
      }
      for (const PlainCall& anchor : anchors) vary_each_argument(anchor);
    }
    for (const std::set<DType>& dtypes : accepted_) {
      abilities_.dtypes.emplace_back(dtypes.begin(), dtypes.end());
    }
    return abilities_;
  }

 private:
  // An optional tensor may need a shape of its own. Absent, it gets none from mending.
  bool accepts_in_some_shape(PlainCall& call, size_t p) {
    if (accepts(call)) return true;
    if (!op_.parameters[p].is_optional() || call.departures[p].sizes) return false;
    for (const size_t rank : {1, 0}) {
      call.departures[p].sizes = std::vector<int64_t>(rank, 1);
      if (accepts(call)) return true;
    }
    call.departures[p].sizes.reset();
    return accepts(call);
  }

  // Arguments that must have the changed one's dtype follow it, as the refusals name them.
  void try_dtype(PlainCall call, size_t changed, DType dtype) {
    call.departures[changed].dtype = dtype;
    call.departures[changed].is_given = true;
    while (!accepts_in_some_shape(call, changed)) {
      const std::string_view message = aclGetRecentErrMsg();
      size_t p = 0;
      while (p < accepted_.size() && !(op_.parameters[p].has_dtype() && call.dtype(p) != dtype &&
                                       mentions(message, op_.parameters[p]))) {
        ++p;
      }
      if (p == accepted_.size()) return;
      call.departures[p].dtype = dtype;
    }
  }

  void vary_each_argument(const PlainCall& anchor) {
    for (size_t p = 0; p < accepted_.size(); ++p) {
      if (!op_.parameters[p].has_dtype()) continue;
      for (size_t number = 0; number < kDTypeCount; ++number) {
        const auto dtype = static_cast<DType>(number);
        const bool may_fit = kElementTypes.contains(dtype) || dtype == DType::kI4;
        if (may_fit && !accepted_[p].contains(dtype)) try_dtype(anchor, p, dtype);
      }
    }
  }

  // Also notes what an accepted call shows.
  bool accepts(const PlainCall& call) {
    aclOpExecutor* executor = call.plan(op_);
    if (executor == nullptr) return false;
    for (size_t p = 0; p < accepted_.size(); ++p) {
      if (op_.parameters[p].has_dtype() && call.has(op_, p)) accepted_[p].insert(call.dtype(p));
    }
    const auto& steps = find(executors, "executor", executor).plan.steps;
    if (steps.empty()) abilities_.has_cuda_steps = true;
    for (const Step& step : steps) {
      (has_cuda_kernel(step) ? abilities_.has_cuda_steps : abilities_.has_staged_steps) = true;
    }
    aclDestroyAclOpExecutor(executor);
    return true;
  }

  const Operator& op_;
  std::vector<std::set<DType>> accepted_;
  Abilities abilities_;
};

}  // namespace

Abilities probe(const Operator& op) { return Prober(op).explore(); }

}  // namespace foothill::cli
