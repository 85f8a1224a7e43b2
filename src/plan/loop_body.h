// The work of a Loop step, and how a back end cuts it into ranges.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "plan/operand.h"

namespace foothill {

struct Loop::Body {
  enum class Order : uint8_t {
    // Items do not depend on each other. The back end chooses the ranges, from the shapes alone,
    // and may run them at once.
    kIndependent,
    // One item at a time, in order. An item may read what earlier ones wrote, so an input may
    // overlap an output. The outputs are therefore temporaries.
    kSequential,
  };

  // In the order of the step's operands: the output, the inputs, and the side outputs.
  struct Part {
    View view;  // Of the plans' argument with this number, or a constant.
    // The one that has the items. Without one, each range gets the whole view.
    std::optional<size_t> dim;
    Access access = kWhole;
  };

  Order order;
  int64_t item_count;
  std::vector<Part> parts;
  // Adds the steps for one range, given each part's share of it.
  std::function<void(Plan&, std::span<const View>)> add_steps;
  Plan first;  // For all the items if they are independent, and else for one.

  // The fewest independent items that are worth a range of their own.
  int64_t shortest_range() const;
  // The layouts are the parts' own, unless there are operands to take them from.
  Plan plan_for(int64_t items, Operands operands = {}) const;
};

// The ranges of one run of a Loop, with the plan and the arguments of each.
class LoopRanges {
 public:
  // Independent items are cut into equal ranges whose temporaries take about `bytes`.
  LoopRanges(const Loop& loop, Operands operands, int64_t bytes);

  int64_t count() const { return count_; }
  int64_t arena_bytes() const {
    return std::max(plan(0).arena_bytes, plan(count_ - 1).arena_bytes);
  }
  const Plan& plan(int64_t range) const;
  Addresses arguments(int64_t range) const;

 private:
  bool has_planned_layouts() const;
  std::optional<Plan> own_plan(int64_t items) const;

  const Loop::Body& body_;
  Operands operands_;
  int64_t length_ = 1;
  int64_t count_;
  std::optional<Plan> usual_;  // Unless the body's own serves.
  std::optional<Plan> last_;   // If that range is shorter.
};

// Adds a Loop, unless there are no items. The parts' views are the planner's own, and `input_count`
// of them follow the first.
void add_loop(Plan& plan, Loop::Body body, size_t input_count);

// Adds the steps of a FusedMap as a Loop of plain Maps, for a back end that cannot fuse them.
void add_unfused(Plan& plan, const Step& step);

}  // namespace foothill
