#include "plan/primitives/elementwise.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

double FusedMap::cost(const Step& step) const {
  return one_pass(step) * static_cast<double>(step.output_count());
}

}  // namespace foothill
