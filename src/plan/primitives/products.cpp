#include "plan/primitives/products.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

double Matmul::cost(const Step& step) const { return with_products(step, last_extent(step[kA])); }

double GroupedMatmul::cost(const Step& step) const {
  return with_products(step, last_extent(step[kA]));
}

double QuantizedMatmul::cost(const Step& step) const {
  return with_products(step, last_extent(step[kX]));
}

double SolveTriangular::cost(const Step& step) const {
  return with_products(step, last_extent(step[kA]));
}

}  // namespace foothill
