#include "ops/rotary/rotation.h"

#include "math/formula_list.h"

namespace foothill::ops {
namespace {

View in_halves(const View& view) {
  return split(view, view.rank() - 1, 2, view.shape().back() / 2);
}

}  // namespace

Pairing pairing_of_mode(int64_t mode) {
  if (mode < 0 || mode > 3) {
    refuse(
        "mode is {}; it must be 0 (halves), 1 (neighbours), 2 (quarters) or 3 (neighbours to "
        "halves)",
        mode);
  }
  return static_cast<Pairing>(mode);
}

void require_pairs(const Tensor& tensor, Pairing pairing) {
  require_rank(tensor, 1, kUsualMaxRank);
  const int64_t multiple = pairing == Pairing::kQuarters ? 4 : 2;
  if (tensor.shape().back() % multiple != 0) {
    refuse("{} has shape {}; its last size must be a multiple of {}", tensor.name,
           to_string(tensor.shape()), multiple);
  }
}

Pairs Pairs::of_input(const View& view, Pairing pairing) {
  const View rows = pairing == Pairing::kQuarters ? in_halves(view) : view;
  const size_t last = rows.rank() - 1;
  const int64_t count = rows.shape()[last] / 2;
  if (pairing == Pairing::kHalves || pairing == Pairing::kQuarters) {
    return {sliced(rows, last, 0, count), sliced(rows, last, count, count)};
  }
  return {sliced(rows, last, 0, count, 2), sliced(rows, last, 1, count, 2)};
}

Pairs Pairs::of_result(const View& view, Pairing pairing) {
  return of_input(view, pairing == Pairing::kNeighboursToHalves ? Pairing::kHalves : pairing);
}

void add_rotation(PlanBuilder builder, Pairing pairing, const View& out, const View& x,
                  const View& cos, const View& sin) {
  if (pairing == Pairing::kQuarters) {
    builder.add(Rotate{false}, in_halves(out), in_halves(x), in_halves(cos), in_halves(sin));
  } else if (pairing != Pairing::kNeighboursToHalves) {
    builder.add(Rotate{pairing == Pairing::kNeighbours}, out, x, cos, sin);
  } else {
    const Pairs inputs = Pairs::of_input(x, pairing);
    const Pairs results = Pairs::of_result(out, pairing);
    const Pairs cosines = Pairs::of_result(cos, pairing);
    const Pairs sines = Pairs::of_result(sin, pairing);
    builder.in(DType::kF32).fuse([&](Fusion& fusion) {
      const Fusion::Value a = fusion.load(inputs.first);
      const Fusion::Value b = fusion.load(inputs.second);
      const auto times = [&](Fusion::Value value, const View& factor) {
        return fusion.map(Formula::kMul, {value, fusion.load(factor)});
      };
      fusion.store(results.first,
                   fusion.map(Formula::kSub, {times(a, cosines.first), times(b, sines.first)}));
      fusion.store(results.second,
                   fusion.map(Formula::kAdd, {times(b, cosines.second), times(a, sines.second)}));
    });
  }
}

void add_partial_rotation(PlanBuilder builder, Pairing pairing, const View& out, const View& x,
                          const View& cos, const View& sin) {
  const int64_t turned = cos.shape().back();
  const int64_t kept = x.shape().back() - turned;
  const Dims shape = with_features(x.shape(), turned);
  add_rotation(builder, pairing, features(out, 0, turned), features(x, 0, turned),
               broadcast(cos, shape), broadcast(sin, shape));
  builder.store(features(out, turned, kept), features(x, turned, kept));
}

}  // namespace foothill::ops
