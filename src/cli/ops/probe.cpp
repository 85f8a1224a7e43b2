#include "cli/ops/probe.h"

#include <optional>
#include <set>

#include "cli/ops/plain_call.h"
#include "descriptors/tables.h"
#include "plan/support.h"

namespace foothill::cli {
namespace {

using Kind = Parameter::Kind;
using Shape = PlainCall::Shape;
using Departure = PlainCall::Departure;

constexpr size_t kDTypeCount = kDTypeSizes.size();
constexpr size_t kHighestRank = 5;
constexpr int kMostDepartures = 4;

std::vector<Departure> departures_of(const Parameter& parameter) {
  if (parameter.is_optional()) {
    if (parameter.kind != Kind::kScalar) return {};
    return {{.own_dtype = {}, .is_given = true}};
  }
  switch (parameter.kind) {
    case Kind::kNumber: return {{.own_dtype = {}, .number = 1}};
    case Kind::kIntArray: return {{{}, Shape::kPair}};
    case Kind::kScalar: return {{DType::kI64}, {.own_dtype = {}, .number = 1}};
    case Kind::kTensor:
    case Kind::kTensorList:
      return {{DType::kI64},      {DType::kBool},
              {DType::kI8},       {{}, Shape::kOneRankLess},
              {{}, Shape::kPair}, {DType::kI64, Shape::kOneRankLess}};
    default: return {};
  }
}

// Trying every mix of dtypes would take seconds for each operator. This finds one accepted call,
// tries it with each shared dtype, and from each that is accepted changes one argument at a time.
class Prober {
 public:
  explicit Prober(const Operator& op) : op_(op), accepted_(op.parameters.size()) {}

  Abilities explore() {
    if (std::optional<PlainCall> first = plainest_accepted_call()) {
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
  std::optional<PlainCall> plainest_accepted_call() {
    for (int departures = 0; departures <= kMostDepartures; ++departures) {
      for (const DType dtype : {DType::kF32, DType::kF16}) {
        for (size_t rank = 1; rank <= kHighestRank; ++rank) {
          PlainCall call{dtype, rank, std::vector<Departure>(accepted_.size())};
          if (depart(call, 0, departures)) return call;
        }
      }
    }
    return std::nullopt;
  }

  // Makes that many departures, from parameter `first` on. Keeps them if the call is accepted.
  bool depart(PlainCall& call, size_t first, int departures) {
    if (departures == 0) return accepts(call);
    for (size_t p = first; p < accepted_.size(); ++p) {
      for (const Departure& departure : departures_of(op_.parameters[p])) {
        call.departures[p] = departure;
        if (depart(call, p + 1, departures - 1)) return true;
      }
      call.departures[p] = {};
    }
    return false;
  }

  void vary_each_argument(const PlainCall& anchor) {
    for (size_t p = 0; p < accepted_.size(); ++p) {
      if (!op_.parameters[p].has_dtype()) continue;
      for (size_t number = 0; number < kDTypeCount; ++number) {
        const auto dtype = static_cast<DType>(number);
        if (accepted_[p].contains(dtype)) continue;
        PlainCall call = anchor;
        call.departures[p].own_dtype = dtype;
        if (accepts(call) || !op_.parameters[p].is_optional() || call.rank == 1) continue;
        call.departures[p].shape = Shape::kVector;
        accepts(call);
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
