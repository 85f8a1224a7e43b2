// The last stage of every operator with a quantised result. It computes in f32.
#pragma once

#include "ops/common/modes.h"
#include "ops/common/quantize.h"
#include "ops/quantization/arguments.h"

namespace foothill::ops {

// Adds formulas to a fusion, and returns their result.
using FusedValues = FunctionRef<Fusion::Value(Fusion&)>;

// An output of whole numbers. Several of 4 bits may share an element, along the last dimension.
struct Codes {
  View view;
  QuantRange range = kInt8Range;
  int64_t per_element = 1;

  // These check that `out` holds `shape` numbers. For the first, int32 stands for int4.
  static Codes of(const Tensor& out, const Dims& shape);
  static Codes of_int4(const Tensor& out, const Dims& shape);

  Dims shape() const;
  // `rounded` must be within the range.
  void store(PlanBuilder builder, FusedValues rounded) const;
};

// Static:   out = round(x * scale + offset), or with x / scale.
// Dynamic:  x * scale, which smooths it, is divided by what makes it fill out's range.
struct Quantizer {
  explicit Quantizer(Codes codes) : out(std::move(codes)) {}

  // Makes it dynamic, and with an offset asymmetric. The two have out's rank, and elements share a
  // scale along the dimensions in which they have size 1.
  void set_statistics(PlanBuilder builder, const View& scales, const MaybeView& offsets = {});
  // The same with a scale for each row, whose shape it checks.
  void set_row_scales(PlanBuilder builder, const Tensor& scales);

  void list(RangeOperands& operands);
  void add_steps(PlanBuilder builder, FusedValues x) const;
  void add_steps(PlanBuilder builder, const View& x) const;

  Codes out;
  RowGroups groups;
  MaybeView scale;
  MaybeView offset;
  bool divides = false;

  // Symmetric dynamic quantisation has these variations.
  double share_of_range = 1;
  double smallest_scale = 0;
  bool gives_multiplier = false;  // In place of the divisor.

 private:
  void add_dynamic_steps(PlanBuilder builder, const View& x) const;

  MaybeView scale_out_;
  MaybeView offset_out_;
};

// Quantises x in ranges of rows, which are its last `row_rank` dimensions.
void add_quantization(PlanBuilder builder, const Quantizer& quantizer, const View& x,
                      size_t row_rank = 1);

}  // namespace foothill::ops
