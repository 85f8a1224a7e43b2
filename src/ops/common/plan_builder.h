// Builds a plan of many steps in one dtype. The intermediate results share one temporary. Tiled
// work reuses the same bytes for every tile, so that they stay in cache.
#pragma once

#include <initializer_list>

#include "base/function_ref.h"
#include "math/formula_list.h"
#include "plan/plan.h"
#include "plan/views.h"

namespace foothill::ops {

class PlanBuilder {
 public:
  using Inputs = std::initializer_list<View>;
  using Parameters = std::initializer_list<double>;

  // Enough elements to share between threads, and few enough for their caches.
  static constexpr int64_t kTileElements = int64_t{1} << 18;

  PlanBuilder(Plan& plan, DType dtype);

  Plan& plan() const { return plan_; }
  DType dtype() const { return dtype_; }

  View constant(double value) const;
  View empty(const Dims& shape);
  // Its dimensions lie in memory in the same order as the model's.
  View empty_like(const View& model);
  View full(const Dims& shape, double value);
  View clone(const View& source);
  // `source` in this dtype; a copy if it has another.
  View cast(const View& source) { return source.dtype == dtype_ ? source : clone(source); }

  // `source` in another shape; a copy if strides cannot express that.
  View reshape(const View& source, const Dims& shape);
  // Has `write` fill `out` through a view of another shape.
  void write_reshaped(const View& out, const Dims& shape, FunctionRef<void(const View&)> write);

  // Inputs broadcast. `store` writes to `out`, and the others return a new temporary.
  void store(const View& out, const View& source);
  void store(const View& out, Formula formula, Inputs inputs, Parameters parameters = {});
  View map(Formula formula, Inputs inputs, Parameters parameters = {});
  // The last `rank` dimensions become ones of size 1.
  View reduce(Reduce::Kind kind, const View& source, size_t rank = 1);
  View sum(const View& source, size_t rank = 1) { return reduce(Reduce::Kind::kSum, source, rank); }
  // The operands have the same batch shape.
  View matmul(const View& a, const View& b);

  // Temporaries that `work` makes are reused after it returns.
  void with_scratch(FunctionRef<void()> work);
  // Cuts [0, size) into ranges of about `length`. Each is planned as by with_scratch.
  void for_each_tile(int64_t size, int64_t length, FunctionRef<void(Range)> tile);

 private:
  Plan& plan_;
  DType dtype_;
  uint32_t slot_;
  int64_t used_ = 0;  // In elements.
};

// How many slices along `dim` make a tile of that many elements.
int64_t tile_length(const Dims& shape, size_t dim, int64_t elements = PlanBuilder::kTileElements);

// The longest of the first `rank` dimensions.
size_t longest_dim(const Dims& shape, size_t rank);

inline View part_of(const View& view, size_t dim, Range range) {
  return sliced(view, dim, range.begin, range.size());
}

inline View matrices_transposed(const View& view) {
  return transposed(view, view.rank() - 2, view.rank() - 1);
}

}  // namespace foothill::ops
