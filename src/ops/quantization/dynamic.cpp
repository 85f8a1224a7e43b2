// Quantisation with scales that follow from the data.
#include <array>
#include <cmath>

#include "base/arithmetic.h"
#include "ops/quantization/planners.h"
#include "ops/quantization/quantizer.h"

namespace foothill::ops {
namespace {

// Which elements share a scale.
struct Sharing {
  Dims given;       // The shape of the scales, as the caller passes them.
  Dims aligned;     // The same with x's rank.
  size_t row_rank;  // So many of x's last dimensions must stay together.
};

Sharing sharing_of(std::string_view mode, const Dims& shape) {
  require_choice("quantMode", mode, {"pertoken", "perchannel", "pertensor"});
  if (mode == "pertensor") return {{1}, Dims(shape.size(), 1), shape.size()};
  Sharing sharing{shape, shape, mode == "pertoken" ? size_t{1} : size_t{2}};
  const size_t dim = shape.size() - sharing.row_rank;
  sharing.given.extract(dim);
  sharing.aligned[dim] = 1;
  return sharing;
}

View aligned_statistic(const Tensor& statistic, const Sharing& sharing) {
  require_shape(statistic, sharing.given, "one element for each scale");
  return reshaped(statistic, sharing.aligned).value();
}

// `count` blocks of `size` elements along one dimension, from block `first` on.
struct Blocks {
  int64_t first;
  int64_t count;
  int64_t start;
  int64_t size;

  // The whole ones, and then the shorter last one.
  static std::array<Blocks, 2> of(int64_t length, int64_t size) {
    const int64_t whole = length / size;
    const int64_t rest = length % size;
    return {{{0, whole, 0, size}, {whole, rest > 0 ? 1 : 0, length - rest, rest}}};
  }

  View cut(const View& view, size_t dim) const {
    return split(sliced(view, dim, start, count * size), dim, count, size);
  }
  View scales(const View& view, size_t dim) const {
    return unsqueezed(sliced(view, dim, first, count), view.rank());
  }
};

// Matrices as [..., block row, block column, row, column].
View in_blocks(const View& view, const Blocks& rows, const Blocks& columns) {
  const size_t dim = view.rank() - 2;
  return transposed(rows.cut(columns.cut(view, dim + 1), dim), dim + 1, dim + 2);
}

void require_block_size(const char* argument, int64_t size) {
  if (size < 1) refuse("{} is {}; it must be at least 1", argument, size);
}

void require_whole_range(double dst_type_max) {
  if (dst_type_max != 0) refuse_mode("dstTypeMax", fmt::format("{}", dst_type_max), "0");
}

struct KroneckerProduct {
  Quantizer quantizer;
  View x;
  View left;
  View right;

  void list(RangeOperands& operands) {
    quantizer.list(operands);
    operands.read(x);
    operands.read(left);
    operands.read(right);
  }

  void add_steps(PlanBuilder builder) const {
    const int64_t count = x.shape()[0];
    const View half = builder.matmul(x, unsqueezed(right, 0, count));
    quantizer.add_steps(builder, builder.matmul(unsqueezed(left, 0, count), half));
  }
};

}  // namespace

void plan_dynamic_quant(PlanBuilder builder, const DynamicQuantMode& mode, const Tensor& x,
                        const MaybeTensor& smooth_scales, const MaybeTensor& group_index,
                        DType dst_type, const Tensor& y, const Tensor& scale,
                        const MaybeTensor& offset) {
  require_whole_range(mode.dst_type_max);
  require_named_dtype("dstType", dst_type, y);
  require_rank(x, 2, kUsualMaxRank);
  if (!mode.is_symmetric && !offset) refuse_null("offsetOutOptional");
  if (mode.is_symmetric && offset) {
    refuse("offsetOutOptional is given; it must be null when isSymmetrical is true");
  }
  const Sharing sharing = sharing_of(mode.sharing, x.shape());
  const bool is_per_channel = mode.sharing == "perchannel";
  if (group_index && (!smooth_scales || is_per_channel)) {
    refuse("groupIndexOptional is given; it needs smoothScalesOptional, and no scale per channel");
  }

  Quantizer quantizer(Codes::of(y, x.shape()));
  quantizer.groups =
      RowGroups(builder, group_index, x.shape(), RowGroups::Index::kEnds, RowGroups::Rest::kFault);
  if (smooth_scales) {
    const size_t dim = x.rank() - (is_per_channel ? 2 : 1);
    const int64_t size = x.shape()[dim];
    require_shape(*smooth_scales, group_index ? Dims{group_index->count(), size} : Dims{size},
                  "one element for each that shares a scale, in each group");
    quantizer.scale = group_index ? quantizer.groups.table(smooth_scales, size)
                                  : along_dim(*smooth_scales, x.shape(), dim);
  }
  quantizer.set_statistics(builder, aligned_statistic(scale, sharing),
                           offset ? MaybeView(aligned_statistic(*offset, sharing)) : std::nullopt);
  add_quantization(builder, quantizer, x, sharing.row_rank);
}

void plan_dynamic_block_quant(PlanBuilder builder, double dst_type_max, const Tensor& x,
                              double min_scale, std::string_view round_mode, DType dst_type,
                              int64_t block_rows, int64_t block_columns, const Tensor& y,
                              const Tensor& scale) {
  require_whole_range(dst_type_max);
  require_mode("roundMode", round_mode, "rint");
  require_named_dtype("dstType", dst_type, y);
  if (!(min_scale >= 0)) refuse("minScale is {}; it must be at least 0", min_scale);
  require_block_size("rowBlockSize", block_rows);
  require_block_size("colBlockSize", block_columns);
  require_rank(x, 2, 3);
  require_same_shape(y, x);
  const size_t dim = x.rank() - 2;
  Dims shape = x.shape();
  shape[dim] = ceil_div(shape[dim], block_rows);
  shape[dim + 1] = ceil_div(shape[dim + 1], block_columns);
  require_shape(scale, shape, "one element for each block");

  for (const Blocks& rows : Blocks::of(x.shape()[dim], block_rows)) {
    for (const Blocks& columns : Blocks::of(x.shape()[dim + 1], block_columns)) {
      if (rows.count == 0 || columns.count == 0) continue;
      Quantizer quantizer(Codes{in_blocks(y, rows, columns)});
      quantizer.smallest_scale = min_scale;
      quantizer.set_statistics(builder, columns.scales(rows.scales(scale, dim), dim + 1));
      add_quantization(builder, quantizer, in_blocks(x, rows, columns), 2);
    }
  }
}

void plan_flat_quant(PlanBuilder builder, double dst_type_max, const Tensor& x, const Tensor& left,
                     const Tensor& right, double clip_ratio, const Tensor& out,
                     const Tensor& scale) {
  require_whole_range(dst_type_max);
  require_same_dtype(left, x);
  require_same_dtype(right, x);
  if (std::isnan(clip_ratio) || clip_ratio <= 0 || clip_ratio > 1) {
    refuse("clipRatio is {}; it must be in (0, 1]", clip_ratio);
  }
  require_rank(x, 3);
  const Dims& shape = x.shape();
  require_shape(left, {shape[1], shape[1]}, "a row and a column for each row of x's matrices");
  require_shape(right, {shape[2], shape[2]}, "a row and a column for each column of x's matrices");
  Quantizer quantizer(Codes::of_int4(out, shape));
  require_shape(scale, {shape[0]}, "one element for each matrix of x");
  quantizer.share_of_range = clip_ratio;
  quantizer.set_statistics(builder, unsqueezed(unsqueezed(scale, 1), 2));
  add_in_ranges(builder, 2, KroneckerProduct{quantizer, x, left, right});
}

}  // namespace foothill::ops
