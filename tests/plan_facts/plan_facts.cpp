// Lets the Python tests look at an executor's plan without running it.
#include <algorithm>

#include "backend/cuda_support/has_kernel.h"
#include "descriptors/tables.h"

namespace {

// Mirrors PlanFacts of tests/python/harness/plans.py.
struct Facts {
  int64_t steps = 0;
  int64_t cuda_steps = 0;
  int64_t scratch_bytes = 0;
  int64_t summing_steps = 0;
};

// Whether it adds or multiplies floats in an order that each back end chooses for itself.
bool sums_floats(const foothill::Step& step) {
  using namespace foothill;
  if (const auto* reduce = std::get_if<Reduce>(&step.primitive)) {
    return reduce->kind < Reduce::Kind::kMax && category(reduce->dtype) >= Category::kFloat;
  }
  if (const auto* matmul = std::get_if<Matmul>(&step.primitive)) {
    return category(matmul->dtype) >= Category::kFloat;
  }
  return std::visit(
      []<class Kind>(const Kind& /*work*/) {
        return kIsAmong<Kind, ScaleSlices, Normalize, Moments, NormGradient, PairDistances,
                        TopKTopP, ReduceSegments, GroupedMatmul, QuantizedMatmul, Convolution,
                        WeightGradient, OverlapAdd, Resample, GridSample, GridSampleGradient,
                        Attention, AttentionGradient, Rotate, Ctc, CtcGradient>;
      },
      step.primitive);
}

// A loop counts as its body. Its scratch is that of the shortest range that a back end may take.
Facts facts_of(const foothill::Plan& plan) {
  Facts facts;
  for (const foothill::Step& step : plan.steps) {
    const auto* loop = std::get_if<foothill::Loop>(&step.primitive);
    const Facts own = loop != nullptr ? facts_of(loop->body->first)
                                      : Facts{1, has_cuda_kernel(step), 0, sums_floats(step)};
    facts.steps += own.steps;
    facts.cuda_steps += own.cuda_steps;
    facts.summing_steps += own.summing_steps;
    if (loop == nullptr) continue;
    const foothill::Loop::Body& body = *loop->body;
    const bool is_sequential = body.order == foothill::Loop::Body::Order::kSequential;
    const int64_t items = is_sequential ? 1 : body.shortest_range();
    facts.scratch_bytes =
        std::max(facts.scratch_bytes, facts_of(body.plan_for(items)).scratch_bytes);
  }
  facts.scratch_bytes += plan.arena_bytes;
  return facts;
}

}  // namespace

extern "C" void foothill_plan_facts(const aclOpExecutor* executor, Facts* facts) {
  *facts = facts_of(find(foothill::executors, "executor", executor).plan);
}
