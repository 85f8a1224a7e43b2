#include "ops/windows/grid_taps.h"

#include <array>
#include <vector>

#include "math/cubic.h"
#include "ops/common/plan_builder.h"
#include "ops/common/steps.h"

namespace foothill::ops {
namespace {

using Interpolation = GridSample::Interpolation;
using Padding = GridSample::Padding;

constexpr size_t kFirstSpatial = 2;

// A function of a coordinate, and its derivative by that.
struct Sloped {
  View value;
  View slope;
};

// One of the elements along a dimension that each point reads.
struct Tap {
  View index;
  Sloped weight;
};

// Finds the taps along one dimension. A tap outside the source names the place just after it.
class Ruler {
 public:
  Ruler(PlanBuilder& reals, PlanBuilder& integers, const GridSample& how, int64_t length)
      : reals_(reals), integers_(integers), how_(how), size_(static_cast<double>(length)) {}

  std::vector<Tap> taps(const View& coordinate) const {
    const double scale = (how_.aligns_corners ? size_ - 1 : size_) / 2;
    const Sloped x{line(line(coordinate, 1, 1), scale, how_.aligns_corners ? 0 : -0.5),
                   reals_.constant(scale)};
    if (how_.interpolation == Interpolation::kBicubic) return cubic_taps(x);
    const Sloped inside = padded(x);
    if (how_.interpolation == Interpolation::kNearest) {
      return {tap(reals_.map(Formula::kRound, {inside.value}),
                  {reals_.constant(1), reals_.constant(0)})};
    }
    const View left = reals_.map(Formula::kFloor, {inside.value});
    const View part = reals_.map(Formula::kSub, {inside.value, left});
    return {tap(left, {line(part, -1, 1), line(inside.slope, -1, 0)}),
            tap(line(left, 1, 1), {part, inside.slope})};
  }

 private:
  View line(const View& x, double slope, double offset) const {
    return reals_.map(Formula::kAffine, {x, reals_.constant(slope), reals_.constant(offset)});
  }

  // `value` where x lies strictly between the limits, and else 0.
  View between(const View& value, const View& x, double lowest, double highest) const {
    return reals_.map(Formula::kHardtanhBackward, {value, x}, {lowest, highest});
  }

  std::vector<Tap> cubic_taps(const Sloped& x) const {
    // The pieces of math::cubic_weight, from the highest power down.
    constexpr double kA = math::kSharpCubic;
    constexpr std::array kNear{kA + 2, -(kA + 3), 0.0, 1.0};
    constexpr std::array kFar{kA, -5 * kA, 8 * kA, -4 * kA};
    const View left = reals_.map(Formula::kFloor, {x.value});
    const View part = reals_.map(Formula::kSub, {x.value, left});
    std::vector<Tap> taps;
    for (const int step : {-1, 0, 1, 2}) {
      const double side = step <= 0 ? 1 : -1;
      const auto& [a, b, c, d] = step == 0 || step == 1 ? kNear : kFar;
      const View distance = line(part, side, -side * step);
      const auto horner = [&](const View& higher, double lower) {
        return reals_.map(Formula::kAffine, {higher, distance, reals_.constant(lower)});
      };
      const View weight = horner(horner(line(distance, a, b), c), d);
      const View slope = horner(line(distance, 3 * a, 2 * b), c);
      taps.push_back(tap(padded({line(left, 1, step), x.slope}).value,
                         {weight, reals_.map(Formula::kMulScaled, {slope, x.slope}, {side})}));
    }
    return taps;
  }

  Sloped padded(Sloped x) const {
    if (how_.padding == Padding::kZeros) return x;
    if (how_.padding == Padding::kReflection) x = reflected(x);
    const View number = reals_.map(Formula::kNanToNum, {x.value}, {0, size_, 0});
    return {reals_.map(Formula::kClamp, {number}, {0, size_ - 1}),
            between(x.slope, x.value, 0, size_ - 1)};
  }

  Sloped reflected(const Sloped& x) const {
    const double edge = how_.aligns_corners ? 0 : -0.5;
    const double span = how_.aligns_corners ? size_ - 1 : size_;
    if (span == 0) return x;
    const View phase =
        reals_.map(Formula::kRemainder, {line(x.value, 1, -edge), reals_.constant(2 * span)});
    const View back = line(phase, -1, 2 * span);
    const View direction = reals_.map(Formula::kSign, {line(phase, -1, span)});
    return {line(reals_.map(Formula::kMinimum, {phase, back}), 1, edge),
            reals_.map(Formula::kMul, {direction, x.slope})};
  }

  Tap tap(const View& position, const Sloped& weight) const {
    const auto if_inside = [&](const View& value) { return between(value, position, -1, size_); };
    const View place = reals_.map(
        Formula::kWhere, {if_inside(reals_.constant(1)), position, reals_.constant(size_)});
    // As a float, a great size may have been rounded up.
    return {integers_.map(Formula::kClampMax, {place}, {size_}),
            {if_inside(weight.value), if_inside(weight.slope)}};
  }

  PlanBuilder& reals_;
  PlanBuilder& integers_;
  const GridSample& how_;
  double size_;
};

// Works on images as [N, C, elements], and on what belongs to points as [N, C or 1, points]. Images
// get a margin of zeros at the far end of each dimension, for the taps that are outside.
class Sampler {
 public:
  // One tap from each dimension.
  using Corner = std::vector<const Tap*>;

  Sampler(Plan& plan, const GridSample& how, const View& source, const View& grid)
      : reals_(plan, grid.dtype == DType::kF64 ? grid.dtype : computed(source.dtype)),
        integers_(plan, DType::kI64),
        shape_(source.shape()),
        with_margin_(shape_) {
    const size_t rank = source.rank() - kFirstSpatial;
    const int64_t points = grid.layout.dimensions(1, rank + 1).count();
    samples_ = {shape_[0], shape_[1], points};
    steps::checked_count(samples_, "grid");
    const View coordinates = reals_.reshape(grid, {shape_[0], 1, points, grid.shape().back()});
    for (size_t d = 0; d < rank; ++d) {
      const Ruler ruler(reals_, integers_, how, with_margin_[kFirstSpatial + d]++);
      taps_.push_back(ruler.taps(selected(coordinates, 3, static_cast<int64_t>(rank - 1 - d))));
    }
    steps::checked_count(with_margin_, "input");
  }

  PlanBuilder& builder() { return reals_; }
  const Dims& samples_shape() const { return samples_; }

  View blank_images() {
    const int64_t elements = element_count(with_margin_) / (shape_[0] * shape_[1]);
    return reals_.full({shape_[0], shape_[1], elements}, 0);
  }

  View without_margin(View images) const {
    images.layout = {shape_, Layout::row_major(with_margin_).strides};
    return images;
  }

  View with_margin(const View& source) {
    View images = blank_images();
    reals_.store(without_margin(images), source);
    return images;
  }

  // Calls visit(corner, the index of its elements).
  template <class Visit>
  void for_each_corner(const Visit& visit) {
    const int64_t each = std::ssize(taps_[0]);
    int64_t count = 1;
    for (size_t d = 0; d < taps_.size(); ++d) count *= each;
    const View index = integers_.empty(taps_[0][0].index.shape());
    for (int64_t number = 0; number < count; ++number) {
      Corner corner;
      int64_t digits = number;
      for (size_t d = 0; d < taps_.size(); ++d, digits /= each) {
        corner.push_back(&taps_[d][digits % each]);
        if (d == 0) continue;
        integers_.store(index, Formula::kAddScaled,
                        {corner[d]->index, d == 1 ? corner[0]->index : index},
                        {static_cast<double>(with_margin_[kFirstSpatial + d])});
      }
      reals_.with_scratch([&] { visit(corner, broadcast(index, samples_)); });
    }
  }

  // Or, given a dimension, its derivative by that one's coordinate.
  View weight(const Corner& corner, std::optional<size_t> derived = std::nullopt) {
    const auto factor = [&](size_t d) {
      return d == derived ? corner[d]->weight.slope : corner[d]->weight.value;
    };
    View product = factor(0);
    for (size_t d = 1; d < corner.size(); ++d) {
      product = reals_.map(Formula::kMul, {product, factor(d)});
    }
    return product;
  }

  View values(const View& images, const View& index) {
    View found = reals_.empty(samples_);
    reals_.plan().add(GatherSlices{kFirstSpatial}, found, images, index);
    return found;
  }

 private:
  PlanBuilder reals_;
  PlanBuilder integers_;
  Dims shape_;
  Dims with_margin_;
  Dims samples_;
  std::vector<std::vector<Tap>> taps_;  // By dimension.
};

void add_source_gradient(Sampler& sampler, const View& gradient, const View& out) {
  PlanBuilder& builder = sampler.builder();
  const View sums = sampler.blank_images();
  sampler.for_each_corner([&](const Sampler::Corner& corner, const View& index) {
    const View terms = builder.map(Formula::kMul, {gradient, sampler.weight(corner)});
    builder.plan().add(Scatter{kFirstSpatial, math::Combine::kAdd}, sums, sums, index, terms);
  });
  builder.store(out, sampler.without_margin(sums));
}

void add_grid_gradient(Sampler& sampler, const View& source, const View& gradient,
                       const View& out) {
  PlanBuilder& builder = sampler.builder();
  const View images = sampler.with_margin(source);
  const int64_t rank = out.shape().back();
  const View sums = builder.full({gradient.shape()[0], gradient.shape()[2], rank}, 0);
  sampler.for_each_corner([&](const Sampler::Corner& corner, const View& index) {
    const View terms = sampler.values(images, index);
    builder.store(terms, Formula::kMul, {terms, gradient});
    const View total = transposed(builder.sum(transposed(terms, 1, 2)), 1, 2);
    for (int64_t d = 0; d < rank; ++d) {
      const View sum = unsqueezed(selected(sums, 2, rank - 1 - d), 1);
      builder.store(sum, Formula::kAffine, {total, sampler.weight(corner, d), sum});
    }
  });
  builder.store(out, builder.reshape(sums, out.shape()));
}

}  // namespace

void add_sampling(Plan& plan, const GridSample& how, const View& source, const View& grid,
                  const View& out) {
  if (out.count() == 0) return;
  Sampler sampler(plan, how, source, grid);
  PlanBuilder& builder = sampler.builder();
  const View images = sampler.with_margin(source);
  const View sums = builder.full(sampler.samples_shape(), 0);
  sampler.for_each_corner([&](const Sampler::Corner& corner, const View& index) {
    const View values = sampler.values(images, index);
    builder.store(sums, Formula::kAffine, {values, sampler.weight(corner), sums});
  });
  builder.store(out, builder.reshape(sums, out.shape()));
}

void add_sampling_gradients(Plan& plan, const GridSample& how, const View& source, const View& grid,
                            const View& gradient, const View* grad_source, const View* grad_grid) {
  const auto clear = [&](const View* out) {
    if (out != nullptr) add_copy(plan, *out, steps::filled(0, out->shape(), out->dtype));
  };
  if (gradient.count() == 0) {
    clear(grad_source);
    clear(grad_grid);
    return;
  }
  Sampler sampler(plan, how, source, grid);
  const View flat = sampler.builder().reshape(gradient, sampler.samples_shape());
  if (grad_source != nullptr) add_source_gradient(sampler, flat, *grad_source);
  if (how.interpolation == Interpolation::kNearest) {
    clear(grad_grid);
  } else if (grad_grid != nullptr) {
    add_grid_gradient(sampler, source, flat, *grad_grid);
  }
}

}  // namespace foothill::ops
