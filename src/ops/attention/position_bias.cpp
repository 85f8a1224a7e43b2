// The position bias of attention for training: given whole, given by its last rows, or generated.
#include "math/formula_list.h"
#include "ops/attention/flash_batch.h"

namespace foothill::ops {
namespace {

// The values of pseType.
enum BiasType : uint8_t { kAfterScaling, kBeforeScaling, kAlibi, kRootAlibi };

// A compressed bias has only this many of the last rows.
constexpr int64_t kCompressedRows = 1024;

// Square scores that are constant along each diagonal. `line` is [..., 2 L - 1], from the bottom
// left corner to the top right one.
View toeplitz(const View& line, const Dims& scores) {
  const int64_t side = scores[2];
  View square = unsqueezed(sliced(line, line.rank() - 1, side - 1, side), line.rank() - 1, side);
  square.layout.strides[line.rank() - 1] = -line.layout.strides.back();
  return broadcast(square, scores);
}

int64_t first_position(const MaybeDims& list, const char* name) {
  if (!is_given(list)) return 0;
  if (list->size() != 1 || (*list)[0] < INT32_MIN || (*list)[0] > INT32_MAX) {
    refuse("{} is {}; it must have one position, of at most 32 bits", name, to_string(*list));
  }
  return (*list)[0];
}

// -slope * distance, or its root.
View alibi_line(PlanBuilder builder, const FlashCall& call, const Dims& scores) {
  const Tensor& slopes = *call.bias;
  require_dtype(slopes, {DType::kF32});
  if (slopes.shape() != Dims{scores[1]}) {
    require_shape(slopes, {scores[0], scores[1]}, "a slope for each head, or each of a batch");
  }
  const int64_t lowest = first_position(call.key_start, "kvStartIdxOptional") -
                         first_position(call.query_start, "qStartIdxOptional") - (scores[2] - 1);
  const View ahead = builder.add_temporary(Iota{Scalar::of(lowest), Scalar::of(int64_t{1})},
                                           DType::kI64, {std::max<int64_t>(2 * scores[2] - 1, 0)});
  View distance = builder.map(Formula::kAbs, {ahead});
  if (call.bias_type == kRootAlibi) distance = builder.map(Formula::kSqrt, {distance});
  return builder.map(Formula::kMulScaled, {unsqueezed(slopes, slopes.rank()), distance}, {-1});
}

// The last row has the bias of every distance on and below the diagonal.
View compressed_line(PlanBuilder builder, const FlashCall& call, const Dims& scores) {
  const Tensor& rows = *call.bias;
  const int64_t side = scores[2];
  const Dims& shape = rows.shape();
  if (rows.rank() != 4 || (shape[0] != 1 && shape[0] != scores[0]) || shape[1] != scores[1] ||
      shape[2] != kCompressedRows || shape[3] < side) {
    refuse("{} has shape {}; it must be compressed: [1 or {}, {}, 1024, at least {}]", rows.name,
           to_string(shape), scores[0], scores[1], side);
  }
  const int64_t mode = call.sparse_mode;
  if (!call.mask || (mode != kGivenMask && mode != kCausal && mode != kCausalFromTheEnd)) {
    refuse("{} is compressed; that needs a causal attenMaskOptional, and sparseMode 0, 2 or 3",
           rows.name);
  }
  const View line = builder.full({shape[0], shape[1], std::max<int64_t>(2 * side - 1, 0)}, 0);
  builder.store(sliced(line, 2, 0, side),
                sliced(selected(rows, 2, kCompressedRows - 1), 2, shape[3] - side, side));
  return line;
}

}  // namespace

void FlashBatch::require_square_scores(const Tensor& given) const {
  const auto require_square = [&](int64_t rows, int64_t columns) {
    if (rows == columns) return;
    refuse("{} gives the bias by distance; that needs as many queries as keys, and not {} and {}",
           given.name, rows, columns);
  };
  if (!form.sequences) return require_square(scores[2], scores[3]);
  for (const auto& each : *form.sequences) require_square(each.queries.size(), each.keys.size());
}

void FlashBatch::read_bias(PlanBuilder builder, const FlashCall& call) {
  if (call.bias_type < 0 || call.bias_type > kRootAlibi) {
    refuse("pseType is {}; it must be 0, 1, 2 or 3", call.bias_type);
  }
  if (!call.bias) return;
  const Tensor& given = *call.bias;
  if (call.bias_type == kBeforeScaling) form.bias_scale = call.scale;
  const bool is_generated = call.bias_type >= kAlibi;
  const bool is_compressed =
      is_packed(order) ||
      (given.rank() == 4 && scores[2] > kCompressedRows && given.shape()[2] == kCompressedRows);
  if (!is_generated && !is_compressed) {
    bias = broadcast_input(given, scores, "the scores' shape");
    return;
  }
  require_square_scores(given);
  bias = toeplitz(
      is_generated ? alibi_line(builder, call, scores) : compressed_line(builder, call, scores),
      scores);
}

}  // namespace foothill::ops
