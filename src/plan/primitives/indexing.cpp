#include "plan/primitives/indexing.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

namespace {

IndexRule below(int64_t limit, const View& index) {
  IndexRule rule{index.rank(), {}, 1, {limit}};
  std::ranges::copy(index.shape(), rule.shape.begin());
  return rule;
}

// In place, a scatter touches only what its indices name.
double scatter_cost(const Step& step) {
  const View& base = step[Scatter::kBase];
  const bool is_in_place = base.storage == step.output.storage && base.slot == step.output.slot &&
                           base.offset == step.output.offset;
  return is_in_place ? std::max(count_of(step[Scatter::kIndex]), count_of(step[Scatter::kUpdates]))
                     : one_pass(step);
}

}  // namespace

IndexRule Gather::index_rule(const Step& step) const {
  return below(step[kSource].count(), step[kIndex]);
}

IndexRule GatherSlices::index_rule(const Step& step) const {
  return below(step[kSource].shape()[dim], step[kIndex]);
}

double ReduceSegments::cost(const Step& step) const {
  return one_pass(step) + count_of(step[kIndex]) * last_extent(step[kSource]);
}

IndexRule ReduceSegments::index_rule(const Step& step) const {
  return below(step[kSource].shape()[0], step[kIndex]);
}

double Scatter::cost(const Step& step) const { return scatter_cost(step); }

IndexRule Scatter::index_rule(const Step& step) const {
  return below(step.output.shape()[dim], step[kIndex]);
}

double ScatterSlices::cost(const Step& step) const { return scatter_cost(step); }

IndexRule ScatterSlices::index_rule(const Step& step) const {
  IndexRule rule = below(0, step[kIndex]);
  if (single_indices) --rule.rank;
  rule.skips_negative = skips_negative;
  rule.tuple_size = step[kIndex].shape().back();
  std::copy_n(step[kBase].shape().begin(), rule.tuple_size, rule.limits.begin());
  return rule;
}

}  // namespace foothill
