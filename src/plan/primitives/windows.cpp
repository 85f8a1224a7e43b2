#include "plan/primitives/windows.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

namespace {

// The products of one position in one channel.
double taps_of(const View& weight) { return count_of(weight) / std::max(extent(weight, 0), 1.0); }

}  // namespace

double Convolution::cost(const Step& step) const {
  return one_pass(step) +
         count_of(step[transposed ? kSource : kOut]) * taps_of(step[kWeight]) / kProductsPerElement;
}

double WeightGradient::cost(const Step& step) const {
  return one_pass(step) + count_of(step[kGradOutput]) * taps_of(step.output) / kProductsPerElement;
}

double Pool::cost(const Step& step) const {
  double taps = 1;
  for (const int32_t each : size) taps *= each;
  return std::max(one_pass(step), count_of(step.output) * taps);
}

double Resample::cost(const Step& step) const { return one_pass(step) * 3; }

double GridSample::cost(const Step& step) const { return one_pass(step) * kSlowElement; }

double GridSampleGradient::cost(const Step& step) const { return one_pass(step) * kSlowElement; }

}  // namespace foothill
