#include "cli/ops/probe.h"

#include <optional>
#include <set>
#include <string>

#include "cli/ops/mending.h"
#include "descriptors/tables.h"
#include "plan/support.h"

namespace foothill::cli {
namespace {

using Kind = Parameter::Kind;
using Refusal = std::optional<std::string>;

// Trying every mix of dtypes would take seconds for each operator. This finds one accepted call,
// and from that some anchors: accepted calls of another dtype, mode or size. From each of those it
// changes the dtype of one argument at a time.
class Prober {
 public:
  explicit Prober(const Operator& op) : op_(op), accepted_(op.parameters.size()) {}

  Abilities explore() {
    if (const std::optional<PlainCall> first = find_accepted_call(op_)) {
      anchor_each_dtype(*first);
      const PlainCall larger = enlarged(*first);
      anchors_.push_back(larger);
      try_each_option(larger);
      for (const PlainCall& anchor : anchors_) vary_each_argument(anchor);
    }
    for (const std::set<DType>& dtypes : accepted_) {
      abilities_.dtypes.emplace_back(dtypes.begin(), dtypes.end());
    }
    return abilities_;
  }

 private:
  // The first parameter that the message names, of those that have a dtype and are `wanted`.
  std::optional<size_t> named_in(const std::string& message,
                                 FunctionRef<bool(size_t)> wanted) const {
    for (size_t p = 0; p < op_.parameters.size(); ++p) {
      const Parameter& parameter = op_.parameters[p];
      if (parameter.has_dtype() && wanted(p) && mentions(message, parameter)) return p;
    }
    return std::nullopt;
  }

  // Arguments but the first, such as indices, go back to the model's dtype if a refusal names them.
  void anchor_each_dtype(const PlainCall& model) {
    for (size_t number = 0; number < kElementTypeCount; ++number) {
      PlainCall call = model;
      call.shared_dtype = static_cast<DType>(number);
      if (!anchored_.contains(call.shared_dtype)) anchor(call, model);
    }
  }

  void anchor(PlainCall call, const PlainCall& model) {
    while (const Refusal message = refusal_of(call)) {
      const auto named =
          named_in(*message, [&](size_t p) { return call.dtype(p) != model.dtype(p); });
      if (!named || *named == 0) return;
      call.departures[*named].dtype = model.dtype(*named);
    }
    anchors_.push_back(call);
    anchored_.insert(call.shared_dtype);
  }

  // On single elements many operators only copy, and show none of their real steps.
  PlainCall enlarged(PlainCall call) {
    for (const Kind kind : {Kind::kTensor, Kind::kIntArray}) {
      for (size_t p = 0; p < op_.parameters.size(); ++p) {
        if (op_.parameters[p].kind != kind || !call.has(op_, p)) continue;
        for (size_t d = call.sizes(op_, p).size(); d-- > 0;) {
          PlainCall changed = call;
          std::vector<int64_t>& sizes = changed.departures[p].sizes.emplace(call.sizes(op_, p));
          if (sizes[d] > 1) continue;
          sizes[d] = kind == Kind::kTensor ? 2 : 3;
          call = try_mending(changed, p).value_or(call);
        }
      }
    }
    return call;
  }

  // A mode or an optional argument may bring other steps, and let other dtypes in.
  void try_each_option(const PlainCall& model) {
    for (size_t p = 0; p < op_.parameters.size(); ++p) {
      PlainCall call = model;
      call.departures[p].is_given = true;
      if (!model.has(op_, p)) try_mending(call, std::nullopt);
      if (op_.parameters[p].kind != Kind::kNumber) continue;
      for (const int number : {1, 2}) {
        call.departures[p].number = number;
        if (const auto accepted = try_mending(call, p)) anchor_each_dtype(*accepted);
      }
    }
  }

  std::optional<PlainCall> try_mending(const PlainCall& call, std::optional<size_t> fixed) {
    std::optional<PlainCall> accepted = mended(op_, call, fixed);
    if (accepted) refusal_of(*accepted);
    return accepted;
  }

  // An optional tensor may need a shape of its own. Absent, it gets none from mending.
  Refusal refusal_in_any_shape(PlainCall call, size_t p) {
    Refusal message = refusal_of(call);
    if (!message || !op_.parameters[p].is_optional() || call.departures[p].sizes) return message;
    auto shapes = shapes_in(*message);
    shapes.insert(shapes.end(), {{1}, {}});
    for (const auto& shape : shapes) {
      call.departures[p].sizes = shape;
      if (!refusal_of(call)) return std::nullopt;
    }
    return message;
  }

  // Arguments that must have the changed one's dtype follow it, as the refusals name them.
  void try_dtype(PlainCall call, size_t changed, DType dtype) {
    call.departures[changed].dtype = dtype;
    call.departures[changed].is_given = true;
    while (const Refusal message = refusal_in_any_shape(call, changed)) {
      const auto named = named_in(*message, [&](size_t p) { return call.dtype(p) != dtype; });
      if (!named) return;
      call.departures[*named].dtype = dtype;
    }
  }

  void vary_each_argument(const PlainCall& anchor) {
    for (size_t p = 0; p < accepted_.size(); ++p) {
      if (!op_.parameters[p].has_dtype()) continue;
      for (size_t number = 0; number < kDTypeSizes.size(); ++number) {
        const auto dtype = static_cast<DType>(number);
        const bool may_fit = kElementTypes.contains(dtype) || dtype == DType::kI4;
        if (may_fit && !accepted_[p].contains(dtype)) try_dtype(anchor, p, dtype);
      }
    }
  }

  // Also notes what an accepted call shows.
  Refusal refusal_of(const PlainCall& call) {
    return call.refusal(op_, [&](aclOpExecutor* executor) {
      for (size_t p = 0; p < accepted_.size(); ++p) {
        if (op_.parameters[p].has_dtype() && call.has(op_, p)) accepted_[p].insert(call.dtype(p));
      }
      const auto& steps = find(executors, "executor", executor).plan.steps;
      if (steps.empty()) abilities_.has_cuda_steps = true;
      for (const Step& step : steps) {
        (has_cuda_kernel(step) ? abilities_.has_cuda_steps : abilities_.has_staged_steps) = true;
      }
    });
  }

  const Operator& op_;
  std::vector<PlainCall> anchors_;
  std::set<DType> anchored_;
  std::vector<std::set<DType>> accepted_;
  Abilities abilities_;
};

}  // namespace

Abilities probe(const Operator& op) { return Prober(op).explore(); }

}  // namespace foothill::cli
