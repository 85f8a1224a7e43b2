#include "plan/primitives/boxes.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

constexpr double kSampledBin = kSlowElement * kSlowElement;

double RoiAlign::cost(const Step& step) const { return kSampledBin * count_of(step[kOut]); }

double RoiAlignGradient::cost(const Step& step) const {
  return count_of(step[kGradFeatures]) + kSampledBin * count_of(step[kGradOut]);
}

double Suppress::cost(const Step& step) const {
  return count_of(step[kBoxes]) * std::min(last_extent(step[kKept]), static_cast<double>(most));
}

double RotatedOverlaps::cost(const Step& step) const { return kSampledBin * count_of(step[kOut]); }

}  // namespace foothill
