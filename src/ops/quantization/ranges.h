// Loops over ranges of rows, for work that keeps its views in the members of a struct.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "ops/common/plan_builder.h"

namespace foothill::ops {

using MaybeView = std::optional<View>;

// Points to those members. Their dimensions correspond from the last one on, as in broadcasting.
class RangeOperands {
 public:
  void write(View& view) { outputs_.push_back({&view, 0}); }
  void write(MaybeView& view) {
    if (view) write(*view);
  }
  // Each range gets all of the last `whole_rank` dimensions.
  void read(View& view, size_t whole_rank = 0) { inputs_.push_back({&view, whole_rank}); }
  void read(MaybeView& view, size_t whole_rank = 0) {
    if (view) read(*view, whole_rank);
  }

  const View& first_output() const { return *outputs_.front().view; }

  // Along dimension `dim` of the first output.
  void add_loop(PlanBuilder builder, size_t dim, PlanBuilder::Body body) const {
    const size_t from_end = first_output().rank() - dim;
    std::vector<PlanBuilder::Items> outputs;
    std::vector<PlanBuilder::Items> inputs;
    outputs.reserve(outputs_.size());
    inputs.reserve(inputs_.size());
    for (const Member& each : outputs_)
      outputs.push_back({*each.view, each.view->rank() - from_end});
    for (const Member& each : inputs_) {
      const size_t rank = each.view->rank();
      const bool varies =
          rank >= from_end && from_end > each.whole_rank && each.view->shape()[rank - from_end] > 1;
      inputs.push_back({*each.view, varies ? std::optional(rank - from_end) : std::nullopt});
    }
    builder.for_each_range(outputs, inputs, std::move(body));
  }

  void replace(PlanBuilder::Views outputs, PlanBuilder::Views inputs) const {
    for (size_t i = 0; i < outputs.size(); ++i) *outputs_[i].view = outputs[i];
    for (size_t i = 0; i < inputs.size(); ++i) *inputs_[i].view = inputs[i];
  }

 private:
  struct Member {
    View* view;
    size_t whole_rank;
  };

  std::vector<Member> outputs_;
  std::vector<Member> inputs_;
};

// `work` names its views in list(RangeOperands&), and has add_steps(PlanBuilder). A row is the last
// `row_rank` dimensions of its first output. If that is empty, nothing is added.
template <class Work>
void add_in_ranges(PlanBuilder builder, size_t row_rank, Work work) {
  RangeOperands whole;
  work.list(whole);
  const View& first = whole.first_output();
  if (first.count() == 0) return;
  if (first.rank() <= row_rank) return work.add_steps(builder);
  whole.add_loop(builder, longest_dim(first.shape(), first.rank() - row_rank),
                 [work](PlanBuilder range, PlanBuilder::Views outputs, PlanBuilder::Views inputs) {
                   Work part = work;
                   RangeOperands operands;
                   part.list(operands);
                   operands.replace(outputs, inputs);
                   part.add_steps(range);
                 });
}

}  // namespace foothill::ops
