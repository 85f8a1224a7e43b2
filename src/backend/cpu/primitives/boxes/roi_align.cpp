// Bilinear sampling is separable: a bin weighs each pixel by its row's weight times its column's.
#include <algorithm>
#include <cmath>
#include <vector>

#include "acl/acl.h"
#include "backend/cpu/primitives/primitives.h"
#include "base/error.h"

namespace foothill::cpu {
namespace {

constexpr int64_t kRoiSize = 5;

struct Tap {
  int64_t pixel;
  float weight;
};

// The taps of each bin along one axis of a region.
class BinTaps {
 public:
  BinTaps(const RoiSampling& sampling, double low, double high, int64_t bins, int64_t pixels) {
    const double start = low * sampling.scale + sampling.shift;
    const double end = (high + sampling.end_offset) * sampling.scale + sampling.shift;
    const double bin_size = std::max(end - start, sampling.least_size) / static_cast<double>(bins);
    const double samples =
        sampling.samples > 0 ? static_cast<double>(sampling.samples) : std::ceil(bin_size);
    for (int64_t bin = 0; bin < bins; ++bin) {
      add_bin(start + static_cast<double>(bin) * bin_size, bin_size / samples, samples, pixels);
      ends_.push_back(taps_.size());
    }
  }

  std::span<const Tap> operator[](int64_t bin) const {
    return {taps_.data() + ends_[bin], taps_.data() + ends_[bin + 1]};
  }

 private:
  void add_bin(double start, double step, double samples, int64_t pixels) {
    const auto size = static_cast<double>(pixels);
    if (pixels == 0 || !std::isfinite(start + step)) return;
    // Samples beyond the image count as 0, and a huge region has very many of them.
    const double first = step > 0 ? std::max(std::floor((-1 - start) / step) - 1, 0.0) : 0;
    const double count = step > 0 ? std::min(samples - first, (size + 1) / step + 3) : samples;
    for (int64_t i = 0; static_cast<double>(i) < count; ++i) {
      const double at = start + (first + static_cast<double>(i) + 0.5) * step;
      if (at < -1 || at > size) continue;
      const double inside = std::clamp(at, 0.0, size - 1);
      const double fraction = inside - std::floor(inside);
      add_tap(static_cast<int64_t>(inside), (1 - fraction) / samples);
      if (fraction > 0) add_tap(static_cast<int64_t>(inside) + 1, fraction / samples);
    }
  }

  void add_tap(int64_t pixel, double weight) {
    const size_t recent = std::min<size_t>(taps_.size() - ends_.back(), 2);
    for (Tap& tap : std::span(taps_).last(recent)) {
      if (tap.pixel != pixel) continue;
      tap.weight += static_cast<float>(weight);
      return;
    }
    taps_.push_back({pixel, static_cast<float>(weight)});
  }

  std::vector<Tap> taps_;
  std::vector<size_t> ends_{0};
};

// Calls visit(bin, plane, rows, columns) for each bin of one region in some channels.
template <class Visit>
void for_each_bin(const RoiSampling& sampling, const Operand& bins, const Operand& images,
                  const Operand& rois, int64_t region, Range channels, const Visit& visit) {
  const float* roi = reinterpret_cast<const float*>(rois.data) + region * kRoiSize;
  const Dims& image = images.shape();
  if (!(roi[0] >= 0 && roi[0] < static_cast<float>(image[0]))) {
    fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "region {} names image {}, but there are {} images",
         region, roi[0], image[0]);
  }
  const int64_t height = bins.shape()[2];
  const int64_t width = bins.shape()[3];
  const BinTaps rows(sampling, roi[2], roi[4], height, image[2]);
  const BinTaps columns(sampling, roi[1], roi[3], width, image[3]);
  for (int64_t channel = channels.begin; channel < channels.end; ++channel) {
    float* plane = reinterpret_cast<float*>(images.data) +
                   (static_cast<int64_t>(roi[0]) * image[1] + channel) * image[2] * image[3];
    float* bin =
        reinterpret_cast<float*>(bins.data) + (region * image[1] + channel) * height * width;
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = 0; x < width; ++x) visit(*bin++, plane, rows[y], columns[x]);
    }
  }
}

using Taps = std::span<const Tap>;

}  // namespace

Outcome run(const Machine& machine, const RoiAlign& align, Operands operands) {
  const Operand& out = operands[RoiAlign::kOut];
  const Operand& features = operands[RoiAlign::kFeatures];
  if (out.count() == 0) return Outcome::kDone;
  const int64_t pitch = features.shape()[3];
  const auto average = [pitch](float& bin, const float* plane, Taps rows, Taps columns) {
    float total = 0;
    for (const Tap row : rows) {
      float sum = 0;
      for (const Tap column : columns)
        sum += column.weight * plane[row.pixel * pitch + column.pixel];
      total += row.weight * sum;
    }
    bin = total;
  };
  const int64_t regions = out.shape()[0];
  machine.pool.parallel_for(
      regions, grain_for(16 * out.count() / regions), [&](int64_t begin, int64_t end) {
        for (int64_t region = begin; region < end; ++region) {
          for_each_bin(align.sampling, out, features, operands[RoiAlign::kRois], region,
                       {0, out.shape()[1]}, average);
        }
      });
  return Outcome::kDone;
}

// Regions overlap, so the threads share the channels.
Outcome run(const Machine& machine, const RoiAlignGradient& gradient, Operands operands) {
  const Operand& grad_features = operands[RoiAlignGradient::kGradFeatures];
  const Operand& grad_out = operands[RoiAlignGradient::kGradOut];
  fill_operand(machine, grad_features, 0);
  if (grad_out.count() == 0) return Outcome::kDone;
  const int64_t pitch = grad_features.shape()[3];
  const auto spread = [pitch](float bin, float* plane, Taps rows, Taps columns) {
    for (const Tap row : rows) {
      const float share = bin * row.weight;
      for (const Tap column : columns)
        plane[row.pixel * pitch + column.pixel] += share * column.weight;
    }
  };
  machine.pool.parallel_for(grad_out.shape()[1], 8, [&](int64_t begin, int64_t end) {
    for (int64_t region = 0; region < grad_out.shape()[0]; ++region) {
      for_each_bin(gradient.sampling, grad_out, grad_features, operands[RoiAlignGradient::kRois],
                   region, {begin, end}, spread);
    }
  });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
