// The areas that boxes share, and the suppression of those that share too much.
#include <algorithm>
#include <cmath>
#include <vector>

#include "backend/cpu/primitives/primitives.h"

namespace foothill::cpu {
namespace {

struct Box {
  static constexpr int64_t kSize = 4;

  // The corners may come in either order.
  explicit Box(const float* box)
      : left(std::min(box[0], box[2])),
        top(std::min(box[1], box[3])),
        right(std::max(box[0], box[2])),
        bottom(std::max(box[1], box[3])),
        area((right - left) * (bottom - top)) {}

  float overlap(const Box& other) const {
    return std::max(std::min(right, other.right) - std::max(left, other.left), 0.0F) *
           std::max(std::min(bottom, other.bottom) - std::max(top, other.top), 0.0F);
  }

  float left;
  float top;
  float right;
  float bottom;
  float area;
};

using Point = std::array<double, 2>;

// A convex one. A cut adds one corner at most, but rounding may add more.
struct Polygon {
  std::array<Point, 64> corners;
  size_t count = 0;

  // The part where sign * point[axis] <= limit.
  Polygon cut(size_t axis, double sign, double limit) const {
    Polygon part;
    for (size_t i = 0; i < count; ++i) {
      const Point& from = corners[i];
      const Point& to = corners[(i + 1) % count];
      const double before = sign * from[axis] - limit;
      const double after = sign * to[axis] - limit;
      if (before <= 0) part.corners[part.count++] = from;
      if ((before <= 0) == (after <= 0)) continue;
      const double t = before / (before - after);
      part.corners[part.count++] = {std::lerp(from[0], to[0], t), std::lerp(from[1], to[1], t)};
    }
    return part;
  }

  double area() const {
    double twice = 0;
    for (size_t i = 0; i < count; ++i) {
      const Point& next = corners[(i + 1) % count];
      twice += corners[i][0] * next[1] - corners[i][1] * next[0];
    }
    return std::abs(twice) / 2;
  }
};

struct RotatedBox {
  static constexpr int64_t kSize = 5;

  explicit RotatedBox(const float* box)
      : centre{box[0], box[1]},
        half{std::abs(box[2]) / 2.0, std::abs(box[3]) / 2.0},
        cos(std::cos(double{box[4]})),
        sin(std::sin(double{box[4]})),
        radius(std::hypot(half[0], half[1])),
        area(box[2] * box[3]) {}

  // In this box's own frame, its sides are parallel to the axes. One negative side makes it empty.
  float overlap(const RotatedBox& other) const {
    if (area < 0 || other.area < 0) return 0;
    const Point apart{other.centre[0] - centre[0], other.centre[1] - centre[1]};
    const double reach = radius + other.radius;
    if (apart[0] * apart[0] + apart[1] * apart[1] > reach * reach) return 0;
    Polygon shared;
    for (const Point side : {Point{1, 1}, Point{-1, 1}, Point{-1, -1}, Point{1, -1}}) {
      const Point own{side[0] * other.half[0], side[1] * other.half[1]};
      const double x = apart[0] + own[0] * other.cos - own[1] * other.sin;
      const double y = apart[1] + own[0] * other.sin + own[1] * other.cos;
      shared.corners[shared.count++] = {x * cos + y * sin, y * cos - x * sin};
    }
    for (size_t axis = 0; axis < 2; ++axis) {
      shared = shared.cut(axis, 1, half[axis]).cut(axis, -1, half[axis]);
    }
    return static_cast<float>(shared.area());
  }

  Point centre;
  Point half;
  double cos;
  double sin;
  double radius;
  float area;
};

const float* floats_of(const Operand& operand) {
  return reinterpret_cast<const float*>(operand.data);
}

template <class Shape>
void suppress_list(int64_t most, Operands operands, int64_t list) {
  const int64_t count = operands[Suppress::kKept].shape()[1];
  const float threshold = *floats_of(operands[Suppress::kThreshold]);
  std::vector<Shape> kept;
  for (int64_t i = list * count; i < (list + 1) * count; ++i) {
    const Shape box(floats_of(operands[Suppress::kBoxes]) + i * Shape::kSize);
    const auto hides_box = [&](const Shape& better) {
      const float shared = better.overlap(box);
      return shared / (better.area + box.area - shared) > threshold;
    };
    const bool stays = operands[Suppress::kCandidates].data[i] != std::byte{0} &&
                       std::ssize(kept) < most && std::ranges::none_of(kept, hides_box);
    if (stays) kept.push_back(box);
    operands[Suppress::kKept].data[i] = static_cast<std::byte>(stays);
  }
}

}  // namespace

Outcome run(const Machine& machine, const Suppress& suppress, Operands operands) {
  const Dims& shape = operands[Suppress::kBoxes].shape();
  const auto suppress_one = shape[2] == Box::kSize ? suppress_list<Box> : suppress_list<RotatedBox>;
  machine.pool.parallel_for(shape[0], grain_for(64 * shape[1]), [&](int64_t begin, int64_t end) {
    for (int64_t list = begin; list < end; ++list) suppress_one(suppress.most, operands, list);
  });
  return Outcome::kDone;
}

Outcome run(const Machine& machine, const RotatedOverlaps& /*overlaps*/, Operands operands) {
  const Operand& out = operands[RotatedOverlaps::kOut];
  if (out.count() == 0) return Outcome::kDone;
  const int64_t rows = out.shape()[1];
  const int64_t columns = out.shape()[2];
  std::vector<RotatedBox> others;
  others.reserve(out.shape()[0] * columns);
  for (int64_t i = 0; i < out.shape()[0] * columns; ++i) {
    others.emplace_back(floats_of(operands[RotatedOverlaps::kB]) + i * RotatedBox::kSize);
  }
  machine.pool.parallel_for(
      out.shape()[0] * rows, grain_for(16 * columns), [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          const RotatedBox box(floats_of(operands[RotatedOverlaps::kA]) + row * RotatedBox::kSize);
          std::ranges::transform(std::span(others).subspan(row / rows * columns, columns),
                                 reinterpret_cast<float*>(out.data) + row * columns,
                                 [&](const RotatedBox& other) { return box.overlap(other); });
        }
      });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
