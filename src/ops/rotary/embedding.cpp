// Rotary embeddings whose angles are given for each token.
#include "math/formula_list.h"
#include "ops/rotary/planners.h"
#include "ops/rotary/rotation.h"

namespace foothill::ops {
namespace {

// The inputs are x, cos, sin and the matrix.
void add_rotation_by_matrix(PlanBuilder builder, PlanBuilder::Views outputs,
                            PlanBuilder::Views inputs) {
  const View& x = inputs[0];
  const int64_t size = x.shape().back();
  const View turned = builder.reshape(
      builder.matmul(builder.reshape(x, {x.count() / size, size}), inputs[3]), x.shape());
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value own = fusion.map(Formula::kMul, {fusion.load(x), fusion.load(inputs[1])});
    fusion.store(outputs[0],
                 fusion.map(Formula::kAffine, {fusion.load(turned), fusion.load(inputs[2]), own}));
  });
}

Pairing pairing_of_name(std::string_view name) {
  if (name == "half") return Pairing::kHalves;
  if (name == "interleave") return Pairing::kNeighbours;
  if (name == "quarter") return Pairing::kQuarters;
  refuse(R"(rotaryMode is "{:.32}"; it must be "half", "interleave" or "quarter")", name);
}

}  // namespace

void plan_rotary_embedding(PlanBuilder builder, const Tensor& x, const Tensor& cos,
                           const Tensor& sin, int64_t mode, const Tensor& out) {
  plan_rotary_embedding_by_matrix(builder, x, cos, sin, mode, std::nullopt, out);
}

void plan_rotary_embedding_by_matrix(PlanBuilder builder, const Tensor& x, const Tensor& cos,
                                     const Tensor& sin, int64_t mode, const MaybeTensor& matrix,
                                     const Tensor& out) {
  require_same_dtype(sin, cos);
  const Pairing pairing = pairing_of_mode(mode);
  require_pairs(x, pairing);
  require_same_shape(out, x);
  const View cosines = broadcast_input(cos, x.shape(), "x's shape");
  const View sines = broadcast_input(sin, x.shape(), "x's shape");
  if (!matrix) return add_rotation(builder, pairing, out, x, cosines, sines);

  require_shape(*matrix, {x.shape().back(), x.shape().back()}, "x's last size twice");
  // With a dimension in front, even a vector has rows.
  const size_t dim = longest_dim(unsqueezed(x, 0).shape(), x.rank());
  const auto rows = [&](const View& view) { return PlanBuilder::Items{unsqueezed(view, 0), dim}; };
  builder.for_each_range({rows(out)}, {rows(x), rows(cosines), rows(sines), {*matrix, {}}},
                         add_rotation_by_matrix);
}

void plan_interleave_rope(PlanBuilder builder, const Tensor& x, const Tensor& cos,
                          const Tensor& sin, const Tensor& out) {
  require_rank(x, 4);
  require_rank(cos, 4);
  require_same_dtype(cos, x);
  require_like(sin, cos);
  require_same_dtype(out, x);
  plan_rotary_embedding(builder, x, cos, sin, static_cast<int64_t>(Pairing::kNeighboursToHalves),
                        out);
}

void plan_rotate_in_place(PlanBuilder builder, const Tensor& query, const Tensor& key,
                          const Tensor& cos, const Tensor& sin, int64_t layout,
                          std::string_view mode) {
  if (layout < 1 || layout > 4) {
    refuse("layout is {}; it must be 1 (BSND), 2 (SBND), 3 (BNSD) or 4 (TND)", layout);
  }
  const Pairing pairing = pairing_of_name(mode);
  for (const Tensor* tensor : {&query, &key, &cos}) {
    require_same_dtype(*tensor, query);
    require_rank(*tensor, layout == 4 ? 3 : 4);
  }
  require_like(sin, cos);
  require_pairs(cos, pairing);
  const size_t head_dim = layout <= 2 ? 2 : 1;
  Dims shape = query.shape();
  shape[head_dim] = key.shape()[head_dim];
  require_shape(key, shape, "queryRef's shape but for the heads");
  const int64_t turned = cos.shape().back();
  shape[head_dim] = 1;
  shape.back() = std::min(turned, shape.back());
  if (turned != shape.back() || broadcast_shapes(cos.shape(), shape) != shape) {
    refuse("cos has shape {}; it must broadcast to one head of queryRef, or to a first part, {}",
           to_string(cos.shape()), to_string(shape));
  }
  for (const Tensor* tensor : {&query, &key}) {
    const View part = features(*tensor, 0, turned);
    add_partial_rotation(builder, pairing, part, part, cos, sin);
  }
}

}  // namespace foothill::ops
