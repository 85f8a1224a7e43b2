#include "plan/primitives/reductions.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

double PairDistances::cost(const Step& step) const {
  return count_of(step.output) * (1 + last_extent(step[kSource]));
}

double Sort::cost(const Step& step) const { return one_pass(step) * kSlowElement; }

double TopKTopP::cost(const Step& step) const { return one_pass(step) * kSlowElement; }

double SortRows::cost(const Step& step) const { return one_pass(step) * kSlowElement; }

double Search::cost(const Step& step) const { return count_of(step.output) * kSlowElement; }

}  // namespace foothill
