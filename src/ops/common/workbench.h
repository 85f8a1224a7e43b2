// Plans a computation of many steps in one dtype. Its intermediate results share one temporary,
// and work that is cut into pieces uses the same bytes for each, so that they stay in cache.
#pragma once

#include <initializer_list>

#include "base/function_ref.h"
#include "math/formula_list.h"
#include "plan/plan.h"
#include "plan/views.h"

namespace foothill::ops {

class Workbench {
 public:
  using Inputs = std::initializer_list<View>;
  using Parameters = std::initializer_list<double>;

  // Enough elements to share between threads, and few enough for their caches.
  static constexpr int64_t kPieceElements = int64_t{1} << 18;

  Workbench(Plan& plan, DType dtype);

  Plan& plan() const { return plan_; }
  DType dtype() const { return dtype_; }

  View constant(double value) const;
  View fresh(const Dims& shape);
  // Its dimensions lie in memory in the same order as the model's.
  View fresh_like(const View& model);
  View fresh_of(const Dims& shape, double value);
  View copy_of(const View& source);
  // `source` in this dtype; a copy if it has another.
  View converted(const View& source) { return source.dtype == dtype_ ? source : copy_of(source); }

  // `source` in another shape; a copy if strides cannot express that.
  View read_as(const View& source, const Dims& shape);
  // Has `write` fill `out` through a view of another shape.
  void write_as(const View& out, const Dims& shape, FunctionRef<void(const View&)> write);

  // Inputs broadcast. Each `put` writes to `out`, and the others return a fresh result.
  void put(const View& out, const View& source);
  void put(const View& out, Formula formula, Inputs inputs, Parameters parameters = {});
  View map(Formula formula, Inputs inputs, Parameters parameters = {});
  // The last `rank` dimensions become ones of size 1.
  View reduce(Reduce::Kind kind, const View& source, size_t rank = 1);
  View sum(const View& source, size_t rank = 1) { return reduce(Reduce::Kind::kSum, source, rank); }
  // Of matrices with one batch shape.
  View product(const View& a, const View& b);

  // What `work` makes lasts only until it ends.
  void with_scratch(FunctionRef<void()> work);
  // Cuts [0, size) into ranges of about `length`. Each is planned with scratch.
  void for_each_piece(int64_t size, int64_t length, FunctionRef<void(Range)> piece);

 private:
  Plan& plan_;
  DType dtype_;
  uint32_t slot_;
  int64_t used_ = 0;  // In elements.
};

// How many slices along `dim` make a piece of that many elements.
int64_t piece_length(const Dims& shape, size_t dim, int64_t elements = Workbench::kPieceElements);

// The longest of the first `rank` dimensions.
size_t longest_dim(const Dims& shape, size_t rank);

inline View part_of(const View& view, size_t dim, Range range) {
  return sliced(view, dim, range.begin, range.size());
}

inline View matrices_transposed(const View& view) {
  return transposed(view, view.rank() - 2, view.rank() - 1);
}

}  // namespace foothill::ops
