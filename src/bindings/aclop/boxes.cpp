// How much upright boxes overlap, and the encoding of boxes relative to anchors.
#include <cmath>
#include <numbers>

#include "bindings/aclop/tape.h"
#include "bindings/aclop/types.h"

namespace foothill::aclop {

using namespace ops;

namespace {

constexpr double kEpsilon = 1e-9;

using Four = std::array<Term, 4>;
using Pair = std::array<Term, 2>;  // Along x and y.

// Boxes [N, 4], or with `by_columns` [4, N], as the first.
Tensor boxes_of(const Value& value, bool by_columns = false) {
  const Tensor given = value.tensor();
  require_rank(given, 2);
  const Tensor boxes = by_columns ? with_view(given, matrices_transposed(given)) : given;
  require_floats(boxes, {boxes.shape()[0], 4}, "four numbers for each box");
  return boxes;
}

View component(const View& boxes, size_t i) {
  return selected(boxes, boxes.rank() - 1, static_cast<int64_t>(i));
}

Four load_four(Tape& tape, const View& boxes) {
  const auto load = [&](size_t i) { return tape.load(component(boxes, i)); };
  return {load(0), load(1), load(2), load(3)};
}

template <class Describe>
void fuse(Call& call, const Describe& describe) {
  call.builder().fuse([&](Fusion& fusion) {
    Tape tape(call.builder(), fusion);
    describe(tape);
  });
}

struct Box {
  // From two corners, or from the centre and the sizes.
  Box(const Four& given, bool is_centred) : low{given[0], given[1]}, high{given[2], given[3]} {
    for (size_t axis = 0; is_centred && axis < 2; ++axis) {
      const Term half = given[axis + 2] * 0.5;
      low[axis] = given[axis] - half;
      high[axis] = given[axis] + half;
    }
  }

  Term size(size_t axis) const { return high[axis] - low[axis]; }
  Term centre(size_t axis) const { return (low[axis] + high[axis]) * 0.5; }
  Term area(double margin) const { return (size(0) + margin) * (size(1) + margin); }

  Pair low;
  Pair high;
};

Term shared_area(const Box& a, const Box& b) {
  const auto side = [&](size_t axis) {
    return larger(smaller(a.high[axis], b.high[axis]) - larger(a.low[axis], b.low[axis]),
                  a.low[0].tape->number(0));
  };
  return side(0) * side(1);
}

Term aspect_difference(Tape& tape, const Box& a, const Box& b) {
  const auto angle = [&](const Box& box) {
    return tape.map(Formula::kAtan, box.size(0) / (box.size(1) + kEpsilon));
  };
  return angle(b) - angle(a);
}

Term overlap_of(Tape& tape, const Box& a, const Box& b, Overlap kind) {
  const Term shared = shared_area(a, b);
  const Term either = a.area(0) + b.area(0) - shared + kEpsilon;
  const Term iou = shared / either;
  const auto hull = [&](size_t axis) {
    return larger(a.high[axis], b.high[axis]) - smaller(a.low[axis], b.low[axis]);
  };
  const Pair sides{hull(0), hull(1)};
  if (kind == Overlap::kGeneralized) {
    const Term area = sides[0] * sides[1] + kEpsilon;
    return iou - (area - either) / area;
  }
  const Pair apart{b.centre(0) - a.centre(0), b.centre(1) - a.centre(1)};
  const auto squared = [](const Pair& pair) { return pair[0] * pair[0] + pair[1] * pair[1]; };
  const Term with_distance = iou - squared(apart) / (squared(sides) + kEpsilon);
  if (kind == Overlap::kDistance) return with_distance;
  const Term difference = aspect_difference(tape, a, b);
  const Term aspect = difference * difference * (4 / std::numbers::pi / std::numbers::pi);
  // The weight counts as a constant, as in the paper that defines this measure.
  return with_distance - aspect * tape.detached(aspect / (aspect - iou + (1 + kEpsilon)));
}

// The two lists of a measure of overlap, which starts at input `first`.
struct BoxPairs {
  BoxPairs(Call& call, size_t first)
      : a(boxes_of(call.input(first), true)),
        b(boxes_of(call.input(first + 1), true)),
        is_centred(call.attribute("trans", 0).flag()) {
    choice(call.attribute("mode", "iou"), {"iou"});
    expect(call, call.attribute("is_cross", 1), 0);
    require_same_shape(b, a);
  }

  Tensor each(const Value& value) const {
    Tensor tensor = shaped(value, a.shape()[0]).tensor();
    require_dtype(tensor, kFloats);
    return tensor;
  }

  Tensor a;
  Tensor b;
  bool is_centred;
};

// Offsets are kept as (value - mean) / deviation. Both corners of a box count as inside it.
struct Coding {
  explicit Coding(Call& call)
      : anchors(boxes_of(call.input(0))),
        given(boxes_of(call.input(1))),
        out(boxes_of(call.output(0))),
        means(call.attribute("means", Dims(4, 0)).numbers()),
        deviations(call.attribute("stds", Dims(4, 1)).numbers()) {
    require_same_shape(given, anchors);
    require_same_shape(out, anchors);
    if (means.size() != 4 || deviations.size() != 4) refuse("means and stds must have 4 numbers");
  }

  Tensor anchors;
  Tensor given;
  Tensor out;
  Value::Numbers means;
  Value::Numbers deviations;
};

// The tensors are [B, 5, N]: two corners, and an angle in degrees. An offset is kept times its
// weight.
struct RotatedCoding {
  explicit RotatedCoding(Call& call) : weights(call.attribute("weight", Dims(5, 1)).floats()) {
    const Tensor first = call.input(0).tensor();
    require_rank(first, 3);
    const auto by_box = [&](const Tensor& tensor) {
      require_floats(tensor, {first.shape()[0], 5, first.shape()[2]}, "five numbers for each box");
      return matrices_transposed(tensor);
    };
    anchors = by_box(first);
    given = by_box(call.input(1).tensor());
    out = by_box(call.output(0).tensor());
    if (weights.size() != 5) refuse("weight must have 5 numbers");
  }

  static Term slope(Tape& tape, const View& boxes) {
    return tape.map(Formula::kTan, tape.load(component(boxes, 4)) * (std::numbers::pi / 180));
  }

  std::vector<float> weights;
  View anchors;
  View given;
  View out;
};

}  // namespace

// out [M, N] has a row for each box of input 1.
void iou(Call& call) {
  const Tensor boxes = boxes_of(call.input(0));
  const Tensor truths = boxes_of(call.input(1));
  const Tensor out = call.output(0).tensor();
  require_floats(out, {truths.shape()[0], boxes.shape()[0]}, "an element for each pair");
  const bool is_of_truth = choice(call.attribute("mode", "iou"), {"iou", "iof"}).flag();
  const double margin = call.attribute("eps", 1.0).real();
  fuse(call, [&](Tape& tape) {
    const Box a(load_four(tape, boxes), false);
    const Box b(load_four(tape, unsqueezed(truths, 1)), false);
    const Term shared = shared_area(a, b);
    tape.store(out,
               shared / (is_of_truth ? b.area(margin) : a.area(margin) + b.area(margin) - shared));
  });
}

void box_overlap(Call& call, Overlap kind) {
  const BoxPairs pairs(call, 0);
  const Tensor out = pairs.each(call.output(0));
  const bool gives_aspect = kind == Overlap::kComplete && call.output(1).exists();
  const Tensor aspect = gives_aspect ? pairs.each(call.output(1)) : out;
  fuse(call, [&](Tape& tape) {
    const Box a(load_four(tape, pairs.a), pairs.is_centred);
    const Box b(load_four(tape, pairs.b), pairs.is_centred);
    tape.store(out, overlap_of(tape, a, b, kind));
    if (gives_aspect) tape.store(aspect, aspect_difference(tape, a, b));
  });
}

void box_overlap_gradient(Call& call, Overlap kind) {
  const BoxPairs pairs(call, 1);
  const Tensor gradient = pairs.each(call.input(0));
  const std::array outputs{boxes_of(call.output(0), true), boxes_of(call.output(1), true)};
  for (const Tensor& out : outputs) require_same_shape(out, pairs.a);
  fuse(call, [&](Tape& tape) {
    const std::array given{load_four(tape, pairs.a), load_four(tape, pairs.b)};
    const Term overlap =
        overlap_of(tape, Box(given[0], pairs.is_centred), Box(given[1], pairs.is_centred), kind);
    const std::vector<Term> gradients = tape.gradients(overlap, tape.load(gradient));
    for (size_t i = 0; i < 8; ++i) {
      tape.store(component(outputs[i / 4], i % 4), gradients[given[i / 4][i % 4].number]);
    }
  });
}

void encode_boxes(Call& call) {
  const Coding coding(call);
  fuse(call, [&](Tape& tape) {
    const Box anchor(load_four(tape, coding.anchors), false);
    const Box box(load_four(tape, coding.given), false);
    for (size_t i = 0; i < 4; ++i) {
      const Term unit = anchor.size(i % 2) + 1;
      const Term offset = i < 2 ? (box.centre(i) - anchor.centre(i)) / unit
                                : tape.map(Formula::kLog, (box.size(i % 2) + 1) / unit);
      tape.store(component(coding.out, i), (offset + -coding.means[i].as<double>()) *
                                               (1 / coding.deviations[i].as<double>()));
    }
  });
}

void decode_boxes(Call& call) {
  const Coding coding(call);
  const Dims image = call.attribute("max_shape").integers();
  if (image.size() != 2)
    refuse("max_shape is {}; it must be a height and a width", to_string(image));
  const double most = std::abs(std::log(call.attribute("wh_ratio_clip", 0.016).real()));
  fuse(call, [&](Tape& tape) {
    const Box anchor(load_four(tape, coding.anchors), false);
    const Four coded = load_four(tape, coding.given);
    const auto offset = [&](size_t i) {
      return coded[i] * coding.deviations[i].as<double>() + coding.means[i].as<double>();
    };
    const auto clamp = [&](Term x, double low, double high) {
      return smaller(larger(x, tape.number(low)), tape.number(high));
    };
    for (size_t axis = 0; axis < 2; ++axis) {
      const Term unit = anchor.size(axis) + 1;
      const Term centre = anchor.centre(axis) + unit * offset(axis);
      const Term half =
          (unit * tape.map(Formula::kExp, clamp(offset(axis + 2), -most, most)) + -1) * 0.5;
      const double last = static_cast<double>(image[1 - axis]) - 1;
      tape.store(component(coding.out, axis), clamp(centre - half, 0, last));
      tape.store(component(coding.out, axis + 2), clamp(centre + half, 0, last));
    }
  });
}

void encode_rotated_boxes(Call& call) {
  const RotatedCoding coding(call);
  fuse(call, [&](Tape& tape) {
    const Box anchor(load_four(tape, coding.anchors), false);
    const Box box(load_four(tape, coding.given), false);
    const auto store = [&](size_t i, Term offset) {
      tape.store(component(coding.out, i), offset * coding.weights[i]);
    };
    for (size_t axis = 0; axis < 2; ++axis) {
      store(axis, (box.centre(axis) - anchor.centre(axis)) / anchor.size(axis));
      store(axis + 2, tape.map(Formula::kLog, box.size(axis) / anchor.size(axis)));
    }
    store(4, RotatedCoding::slope(tape, coding.given) - RotatedCoding::slope(tape, coding.anchors));
  });
}

void decode_rotated_boxes(Call& call) {
  const RotatedCoding coding(call);
  fuse(call, [&](Tape& tape) {
    const Box anchor(load_four(tape, coding.anchors), false);
    const auto offset = [&](size_t i) {
      return tape.load(component(coding.given, i)) / tape.number(coding.weights[i]);
    };
    for (size_t axis = 0; axis < 2; ++axis) {
      const Term centre = anchor.centre(axis) + anchor.size(axis) * offset(axis);
      const Term half = anchor.size(axis) * tape.map(Formula::kExp, offset(axis + 2)) * 0.5;
      tape.store(component(coding.out, axis), centre - half);
      tape.store(component(coding.out, axis + 2), centre + half);
    }
    const Term slope = RotatedCoding::slope(tape, coding.anchors) + offset(4);
    tape.store(component(coding.out, 4),
               tape.map(Formula::kAtan, slope) * (180 / std::numbers::pi));
  });
}

// A centre is kept as its place within the anchor's cell, whose side is the stride.
void encode_yolo_boxes(Call& call) {
  constexpr double kMargin = 1e-6;
  const Tensor anchors = boxes_of(call.input(0));
  const Tensor boxes = boxes_of(call.input(1));
  const Tensor strides = call.input(2).tensor();
  const Tensor out = boxes_of(call.output(0));
  require_same_shape(boxes, anchors);
  require_same_shape(out, anchors);
  require_dtype(strides, kIndexTypes);
  require_shape(strides, {anchors.shape()[0]}, "a stride for each box");
  ignore(call, call.attribute("performance_mode"));
  fuse(call, [&](Tape& tape) {
    const Box anchor(load_four(tape, anchors), false);
    const Box box(load_four(tape, boxes), false);
    const Term least = tape.number(kMargin);
    for (size_t axis = 0; axis < 2; ++axis) {
      const Term place = (box.centre(axis) - anchor.centre(axis)) / tape.load(strides) + 0.5;
      tape.store(component(out, axis), smaller(larger(place, least), tape.number(1 - kMargin)));
      tape.store(component(out, axis + 2),
                 tape.map(Formula::kLog, larger(box.size(axis) / anchor.size(axis), least)));
    }
  });
}

}  // namespace foothill::aclop
