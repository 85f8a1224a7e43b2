// Types that move elements, and have no aclnn operator of the same form.
#include "base/arithmetic.h"
#include "base/overlap.h"
#include "bindings/aclop/types.h"
#include "ops/common/blocked.h"
#include "ops/common/indices.h"
#include "ops/common/pieces.h"
#include "planned.h"

namespace foothill::aclop {

using namespace ops;
using namespace ops::planned;

namespace {

// A view's sizes, strides and offset are three inputs in a row.
Tensor view_at(Call& call, const Value& tensor, size_t first) {
  return call.strided(tensor, {call.input(first).integers(), call.input(first + 1).integers()},
                      call.input(first + 2).integer());
}

// The paddings of the last `rank` dimensions, with the last dimension's first.
Dims paddings_from_last(Call& call, size_t rank) {
  expect(call, call.attribute("paddings_contiguous"), 1);
  const Dims given = call.input(1).integers();
  if (given.size() % 2 != 0) refuse("input 1 is {}; it must have pairs", to_string(given));
  Dims pairs;
  for (size_t i = given.size() / 2; i-- > 0;) {
    if (pairs.size() >= 2 * rank && given[2 * i] == 0 && given[2 * i + 1] == 0) continue;
    pairs.append({&given[2 * i], 2});
  }
  return pairs;
}

enum Padding : uint8_t { kConstant, kReflect, kEdge };

int64_t padding_of(const Value& mode) {
  return mode.text() == "REFLECT" ? int64_t{kReflect}
                                  : choice(mode, {"constant", "reflect", "edge"}).integer();
}

size_t spatial_rank(const Tensor& images) {
  require_rank(images, 3, 5);
  return images.rank() - 2;
}

// aclnn marks a dimension that is not indexed with an empty tensor.
Tensors indices_by_dimension(Call& call, const Tensor& self, size_t first) {
  const Dims is_indexed = call.input(first).integers();
  ignore(call, call.input(first + 1));
  Tensors indices;
  size_t next = first + 2;
  for (const int64_t flag : is_indexed) {
    indices.push_back(flag != 0 ? call.input(next++).tensor()
                                : with_view(self, call.builder().empty(self.dtype, {0})));
  }
  return indices;
}

}  // namespace

void identity(Call& call) {
  const Tensor source = call.input(0).tensor();
  const Tensor out = call.output(0).tensor();
  if (source.dtype != out.dtype || source.count() != out.count()) {
    refuse("the input is {} {} and the output {} {}; they must agree", name(source.dtype),
           to_string(source.shape()), name(out.dtype), to_string(out.shape()));
  }
  call.builder().store(as_bits(out), call.builder().reshape(as_bits(source), out.shape()));
}

void as_strided(Call& call) {
  const Tensor view = view_at(call, call.input(0), 1);
  const Tensor out = shaped(call.output(0), view.shape()).tensor();
  require_movable(view, out);
  call.builder().store(out, view);
}

void view_copy(Call& call) {
  if (!call.coincide(call.input(0), call.output(0))) {
    refuse("output 0 must be input 0 itself, in a plain format");
  }
  const Tensor source = view_at(call, call.input(4), 5);
  const Tensor out = view_at(call, call.output(0), 1);
  require_movable(source, out);
  call.builder().add(Copy{.ordered = may_overlap_itself(out.layout)}, out,
                     broadcast_input(source, out.shape(), "the output's view"));
}

void slice(Call& call) {
  Tensor part = call.input(0).tensor();
  const Dims offsets = call.input(1).integers();
  const Dims sizes = call.input(2).integers();
  for (size_t d = 0; d < part.rank(); ++d) {
    const int64_t length = part.shape()[d];
    if (offsets.size() != part.rank() || sizes.size() != part.rank() || offsets[d] < 0 ||
        offsets[d] > length || sizes[d] < -1 || sizes[d] > length - offsets[d]) {
      refuse("the offsets are {} and the sizes {}; they must lie within input 0's shape, {}",
             to_string(offsets), to_string(sizes), to_string(call.input(0).shape()));
    }
    part =
        with_view(part, sliced(part, d, offsets[d], sizes[d] < 0 ? length - offsets[d] : sizes[d]));
  }
  of_InplaceCopy(call.builder(), shaped(call.output(0), part.shape()).tensor(), part);
}

void diag(Call& call) {
  const Tensor vector = call.input(0).tensor();
  const Tensor out = call.output(0).tensor();
  require_rank(vector, 1);
  require_movable(vector, out);
  require_shape(out, {vector.count(), vector.count()}, "a row and a column for each element");
  zero(call, call.output(0));
  call.builder().store(diagonal_of(out), vector);
}

void diag_part(Call& call) {
  const Tensor matrix = call.input(0).tensor();
  require_rank(matrix, 2);
  const Tensor diagonal = with_view(matrix, diagonal_of(matrix));
  of_InplaceCopy(call.builder(), shaped(call.output(0), diagonal.shape()).tensor(), diagonal);
}

void pad(Call& call, const Value& mode, const Value& value) {
  const Tensor self = call.input(0).tensor();
  const int64_t kind = padding_of(mode);
  if (kind == kConstant) {
    const Dims paddings = paddings_from_last(call, self.rank());
    const Tensor out = call.output(0).tensor();
    if (!value.exists())
      return of_ConstantPadNd(call.builder(), self, paddings, Value(0).scalar(), out);
    // The value may be in device memory, where aclnn's operator cannot read it.
    const Tensor padded = with_view(out, call.builder().empty(out.dtype, out.shape()));
    const Tensor is_padding = with_view(out, call.builder().empty(DType::kBool, out.shape()));
    const Tensor inside = with_view(self, call.builder().in(DType::kBool).full(self.shape(), 0));
    of_ConstantPadNd(call.builder(), self, paddings, Value(0).scalar(), padded);
    of_ConstantPadNd(call.builder(), inside, paddings, Value(1).scalar(), is_padding);
    return of_SWhere(call.builder(), is_padding, shaped(typed(value, out.dtype), Dims()).tensor(),
                     padded, out);
  }
  const size_t rank = spatial_rank(self);
  constexpr std::array kReflections{of_ReflectionPad1d, of_ReflectionPad2d, of_ReflectionPad3d};
  constexpr std::array kReplications{of_ReplicationPad1d, of_ReplicationPad2d, of_ReplicationPad3d};
  const Dims paddings = paddings_from_last(call, rank);
  (kind == kReflect ? kReflections : kReplications)[rank - 1](call.builder(), self, paddings,
                                                              call.output(0).tensor());
}

void pad_gradient(Call& call) {
  const Tensor gradient = call.input(0).tensor();
  const bool reflects = choice(call.attribute("mode"), {"reflect", "edge"}).integer() == 0;
  const size_t rank = spatial_rank(gradient);
  const Dims paddings = paddings_from_last(call, rank);
  Dims sizes = gradient.shape();
  for (size_t d = 0; d < std::min(rank, paddings.size() / 2); ++d) {
    sizes[sizes.size() - 1 - d] -= paddings[2 * d] + paddings[2 * d + 1];
  }
  const Tensor out = shaped(call.output(0), sizes).tensor();
  constexpr std::array kReflections{of_ReflectionPad1dBackward, of_ReflectionPad2dBackward,
                                    of_ReflectionPad3dBackward};
  constexpr std::array kReplications{of_ReplicationPad1dBackward, of_ReplicationPad2dBackward,
                                     of_ReplicationPad3dBackward};
  (reflects ? kReflections : kReplications)[rank - 1](call.builder(), gradient, out, paddings, out);
}

void index(Call& call) {
  const Tensor self = call.input(0).tensor();
  const Tensors indices = indices_by_dimension(call, self, 1);
  of_Index(call.builder(), self, indices, call.output(0).tensor());
}

void index_put(Call& call) {
  const Tensor self = updated(call.input(0), call.output(0)).tensor();
  const Tensors indices = indices_by_dimension(call, self, 2);
  of_IndexPutImpl(call.builder(), self, indices, call.input(1).tensor(),
                  call.attribute("accumulate", 0).flag(), false);
}

void scatter_nd_add(Call& call) {
  const Tensor self = updated(call.input(0), call.output(0)).tensor();
  const Tensor tuples = call.input(1).tensor();
  require_rank(tuples, 1, kUsualMaxRank);
  if (tuples.shape().back() > static_cast<int64_t>(self.rank())) {
    refuse("input 1 has shape {}; its tuples must have at most input 0's {} dimensions",
           to_string(tuples.shape()), self.rank());
  }
  Tensors indices;
  for (int64_t d = 0; d < tuples.shape().back(); ++d) {
    indices.push_back(with_view(tuples, selected(tuples, tuples.rank() - 1, d)));
  }
  of_IndexPutImpl(call.builder(), self, indices, call.input(2).tensor(), true, false);
}

void nonzero(Call& call) {
  const bool is_transposed = call.attribute("transpose", 0).flag();
  const Tensor self = call.input(0).tensor();
  DynamicTensor out = call.output(0).dynamic(is_transposed ? 1 : 0);
  if (is_transposed) return of_NonzeroV2(call.builder(), self, out);
  of_Nonzero(call.builder(), self, out);
}

// torch-npu leaves empty tensors out, even if no other remains.
void concatenate(Call& call) {
  const Tensors inputs = call.inputs_from(0).tensors();
  const int64_t dim = call.attribute("concat_dim").integer();
  const Tensor out = call.output(0).tensor();
  if (!inputs.empty() || out.count() > 0) of_Cat(call.builder(), inputs, dim, out);
}

void repeat_interleave(Call& call) {
  const Tensor self = call.input(0).tensor();
  const Tensor repeats = call.input(1).tensor();
  const Tensor out = call.output(0).tensor();
  const int64_t dim = call.attribute("axis").integer();
  of_RepeatInterleaveWithDim(call.builder(), self, repeats, dim, out.shape()[wrap_dim(dim, out)],
                             out);
}

// Range r is [starts[r][n], ends[r][n]) along the axis, and a later one wins. With several n, the
// axis is the last, and n numbers the first dimension.
void fill_ranges(Call& call) {
  const Tensor x = call.input(0).tensor();
  const Tensor starts = call.input(1).tensor();
  const Tensor ends = call.input(2).tensor();
  const Tensor values = call.input(3).tensor();
  const Tensor out = call.output(0).tensor();
  const size_t dim = wrap_dim(call.attribute("axis", -1).integer(), x);
  require_rank(starts, 2);
  require_dtype(starts, kIndexTypes);
  require_like(ends, starts);
  const int64_t ranges = starts.shape()[0];
  const int64_t lines = starts.shape()[1];
  if (ranges == 0 || (lines != 1 && (dim == 0 || dim + 1 != x.rank() || lines != x.shape()[0]))) {
    refuse("{} has shape {}; it must be [R, 1] with R > 0, or for the last axis [R, {}]",
           starts.name, to_string(starts.shape()), x.shape()[0]);
  }
  require_movable(x, values);
  require_shape(values, {ranges}, "a value for each range");
  require_like(out, x);
  if (x.count() == 0) return;
  const PlanBuilder builder = call.builder().in(DType::kI64);
  const View places = unsqueezed(builder.arange({x.shape()[dim]}), 1);
  const auto by_line = [](const View& bounds) { return unsqueezed(transposed(bounds, 0, 1), 1); };
  const View is_inside =
      builder.map(Formula::kLogicalAnd, {builder.map(Formula::kGe, {places, by_line(starts)}),
                                         builder.map(Formula::kLt, {places, by_line(ends)})});
  const View winners = builder.reduce(
      Reduce::Kind::kMax,
      builder.map(Formula::kWhere, {is_inside, builder.arange({ranges}), builder.constant(-1)}));
  Dims shape(x.rank(), 1);
  shape[0] = lines;
  shape[dim] = x.shape()[dim];
  const View chosen = builder.reshape(winners, shape);
  const View fills =
      builder.add_temporary(Gather{}, x.dtype, shape, values,
                            builder.map(Formula::kMaximum, {chosen, builder.constant(0)}));
  const View is_filled =
      builder.cast(builder.map(Formula::kGe, {chosen, builder.constant(0)}), DType::kBool);
  of_SWhere(builder, with_view(starts, is_filled), with_view(values, fills), x, out);
}

// The attributes count blocks of 16 channels, as NC1HWC0 has them, with their padding of zeros.
void add_channel_blocks(Call& call) {
  constexpr int64_t kBlock = 16;
  const Tensor out = call.output(0).tensor();
  require_dtype(out, kFloats);
  require_rank(out, 4, 5);
  const auto channels_in = [&](const char* name) {
    const int64_t blocks = call.attribute(name).integer();
    if (blocks < 0) refuse("{} is {}; it must be at least 0", name, blocks);
    return size_product(blocks, kBlock, name);
  };
  const int64_t count = channels_in("c1_len");
  const auto part = [&](size_t number, const char* offset) {
    const Tensor x = call.input(number).tensor();
    require_same_dtype(x, out);
    require_rank(x, out.rank());
    Dims shape = x.shape();
    shape[1] = count;
    require_shape(out, shape, "the inputs' shape, with c1_len blocks of channels");
    Dims before(x.rank(), 0);
    before[1] = -channels_in(offset);
    if (count - before[1] > round_up(x.shape()[1], kBlock)) {
      refuse("{} and c1_len reach past the {} channels of {}", offset, x.shape()[1], x.name);
    }
    const View blocks = call.builder().empty(x.dtype, shape);
    add_constant_pad(call.builder(), blocks, x, before, Scalar::of(0.0).to(x.dtype));
    return with_view(x, blocks);
  };
  const Tensor first = part(0, "x1_c1_offset");
  kAdd(call.builder(), first, part(1, "x2_c1_offset"), out);
}

}  // namespace foothill::aclop
