#include "ops/windows/separable.h"

#include <vector>

namespace foothill::ops {

void add_passes(PlanBuilder builder, const View& out, View source, size_t rank, PassOf pass_of) {
  if (out.count() == 0) return;
  if (source.count() == 0) return builder.store(out, filled(0, {}, out.dtype));
  // What shrinks goes first, so that no temporary is larger than both tensors. The last dimension,
  // which costs the most, then has its turn while the data are smallest.
  std::vector<std::pair<size_t, Pass>> passes;
  for (const bool shrinks : {true, false}) {
    for (size_t turn = 0; turn < rank; ++turn) {
      const size_t i = shrinks ? turn : rank - 1 - turn;
      const size_t dim = out.rank() - rank + i;
      if (shrinks != (out.shape()[dim] < source.shape()[dim])) continue;
      if (const std::optional<Pass> pass = pass_of(i, dim)) passes.emplace_back(dim, *pass);
    }
  }
  if (passes.empty()) return builder.store(out, source);
  for (const auto& [dim, pass] : passes) {
    Dims shape = source.shape();
    shape[dim] = out.shape()[dim];
    const View target =
        dim == passes.back().first ? out : builder.empty(computed(out.dtype), shape);
    if (pass.taps > 0) {
      size_product(source.count(), pass.taps, "kernelSize");
      source = unsqueezed(source, source.rank(), pass.taps);
    }
    builder.add(pass.primitive, target, source);
    source = target;
  }
}

void add_resampling(PlanBuilder builder, const View& out, const View& source, size_t rank,
                    bool is_transposed, FunctionRef<math::Resampling(size_t)> resampling_of) {
  add_passes(builder, out, source, rank, [&](size_t i, size_t dim) -> std::optional<Pass> {
    const math::Resampling how = resampling_of(i);
    if (math::Resampler(how, source.shape()[dim], out.shape()[dim]).is_identity()) return {};
    return Pass{Resample{dim, how, is_transposed}};
  });
}

}  // namespace foothill::ops
