// Operators that are linear, and treat each dimension by itself. The gradient of one is its
// transpose, so both come from one description.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "ops/common/checks.h"

namespace foothill::ops {

// Along one dimension: each output is a weighted sum of some inputs.
class LinearMap {
 public:
  // `blamed` is the argument to name if the map is too large to build.
  LinearMap(int64_t inputs, int64_t outputs, const Tensor& blamed);

  int64_t inputs() const { return inputs_; }
  int64_t outputs() const { return outputs_; }

  void add(int64_t output, int64_t input, double weight);
  void add_mean(int64_t output, Range inputs, int64_t divisor);

  void transpose();
  bool is_identity() const;
  std::shared_ptr<const Resample::Taps> taps() const;

 private:
  struct Term {
    int32_t output;
    int32_t input;
    double weight;
  };

  void require_room(int64_t count) const;

  int64_t inputs_;
  int64_t outputs_;
  const Tensor* blamed_;
  std::vector<Term> terms_;
};

// Adds the terms for the i-th of the dimensions that are mapped.
using MapBuilder = FunctionRef<void(size_t i, LinearMap& map)>;

// out = source, with its last `rank` dimensions mapped. 16-bit floats are rounded once.
void add_maps(Plan& plan, const Tensor& out, const View& source, size_t rank, MapBuilder build);

// The gradient of that: the maps' inputs are along `out`, and their outputs along `gradient`.
void add_transposed_maps(Plan& plan, const Tensor& out, const View& gradient, size_t rank,
                         MapBuilder build);

// A temporary of the model's shape, but for the size of `dim`.
View add_resized_temporary(Plan& plan, const View& model, DType dtype, size_t dim, int64_t size);

}  // namespace foothill::ops
