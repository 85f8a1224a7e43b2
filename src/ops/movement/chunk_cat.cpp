// ChunkCat, which lays gradients out for a reduce-scatter.
#include "base/arithmetic.h"
#include "ops/common/indices.h"
#include "ops/common/modes.h"
#include "ops/movement/planners.h"

namespace foothill::ops {

namespace {

// `chunks` is `source` with `dim` split into the chunks and their rows. Each element is written
// once.
void add_chunks(PlanBuilder builder, const View& chunks, const View& source, size_t dim) {
  const View zero = filled(0, {}, chunks.dtype);
  const int64_t count = chunks.shape()[dim];
  const int64_t rows = chunks.shape()[dim + 1];
  const int64_t whole = source.shape()[dim] / rows;
  const int64_t rest = source.shape()[dim] % rows;
  builder.store(sliced(chunks, dim, 0, whole),
                split(sliced(source, dim, 0, whole * rows), dim, whole, rows));
  if (whole == count) return;
  const View partial = selected(chunks, dim, whole);
  builder.store(sliced(partial, dim, 0, rest), sliced(source, dim, whole * rows, rest));
  builder.store(sliced(partial, dim, rest, rows - rest), zero);
  builder.store(sliced(chunks, dim, whole + 1, count - whole - 1), zero);
}

}  // namespace

void plan_chunk_cat(PlanBuilder builder, const Tensors& tensors, int64_t dim, int64_t chunk_count,
                    const Tensor& out) {
  if (tensors.empty()) refuse("tensors is empty; it must hold at least 1 tensor");
  require_between("numChunks", chunk_count, 1, kMaxSpanBytes);
  require_rank(tensors[0], 1, kUsualMaxRank);
  const size_t along = wrap_dim(dim, tensors[0]);
  const auto leading = [&](const Tensor& tensor) {
    return Dims(std::span(tensor.shape()).first(along));
  };
  const auto chunked = [&](const Tensor& tensor) {
    return with_sizes_at(tensor.shape(), along,
                         {chunk_count, ceil_div(tensor.shape()[along], chunk_count)});
  };
  const auto width = [&](const Tensor& tensor) {
    const Dims shape = chunked(tensor);
    return checked_count(Dims(std::span(shape).subspan(along + 1)), tensor.name);
  };
  int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.rank() <= along || leading(tensor) != leading(tensors[0])) {
      refuse("tensors has the shapes {} and {}; all must have dimension {}, and agree before it",
             to_string(tensors[0].shape()), to_string(tensor.shape()), along);
    }
    total = size_product(total + width(tensor), 1, tensor.name);
  }
  Dims shape = leading(tensors[0]);
  shape.append(Dims{chunk_count, total});
  require_shape(out, shape, "the sizes before dim, numChunks and the chunks' elements");
  int64_t position = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.count() == 0) continue;
    builder.write_reshaped(sliced(out, along + 1, position, width(tensor)), chunked(tensor),
                           [&](const View& chunks) { add_chunks(builder, chunks, tensor, along); });
    position += width(tensor);
  }
}

}  // namespace foothill::ops
