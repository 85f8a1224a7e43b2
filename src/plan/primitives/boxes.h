// Primitives of object detection. Their operands are dense, and f32 unless they say otherwise.
//
// A box is (x1, y1, x2, y2). A rotated one is (x, y, width, height, angle): its centre, its sizes,
// and the radians by which it is turned from the x axis towards the y axis.
#pragma once

#include "plan/primitives/facts.h"

namespace foothill {

// How a region of interest, (image, x1, y1, x2, y2), is cut into bins and sampled. A corner is at
// its coordinate * scale + shift, and `end_offset` is first added to x2 and y2.
struct RoiSampling {
  double scale;
  double shift;
  double end_offset;
  double least_size;
  int64_t samples;  // For each bin and axis. With 0, one for each pixel that the bin spans.
};

// Each bin of out [R, C, PH, PW] is the mean of bilinear samples of features [N, C, H, W]. A region
// of rois [R, 5] that names no image is a fault.
struct RoiAlign {
  static constexpr const char* kName = "RoiAlign";
  enum Role : uint8_t { kOut, kFeatures, kRois };
  static constexpr std::array kAccess{kWritten, kIndexed, kWhole};
  RoiSampling sampling;

  double cost(const Step& step) const;
};

struct RoiAlignGradient {
  static constexpr const char* kName = "RoiAlignGradient";
  enum Role : uint8_t { kGradFeatures, kGradOut, kRois };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};
  RoiSampling sampling;

  double cost(const Step& step) const;
};

// Non-maximum suppression of each list of boxes [B, N, 4 or 5], best first. A candidate is kept
// unless its IoU with a kept box exceeds the threshold, which is one element, or `most` are kept
// already. `kept` and `candidates` are bool [B, N].
struct Suppress {
  static constexpr const char* kName = "Suppress";
  enum Role : uint8_t { kKept, kBoxes, kCandidates, kThreshold };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole, kWhole};
  int64_t most;

  double cost(const Step& step) const;
};

// out [B, N, K] is the area that each of the rotated boxes a [B, N, 5] shares with each of
// b [B, K, 5].
struct RotatedOverlaps {
  static constexpr const char* kName = "RotatedOverlaps";
  enum Role : uint8_t { kOut, kA, kB };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};

  double cost(const Step& step) const;
};

}  // namespace foothill
