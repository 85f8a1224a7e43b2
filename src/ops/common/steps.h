// Small steps from which operators on indices and positions are put together.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>

#include "math/formula_list.h"
#include "ops/common/assembly.h"

namespace foothill::ops::steps {

// What Scatter can add.
inline constexpr DTypeSet kAddableTypes = kBoolType | kCommonIntegers | kFloats | kComplexTypes;

inline View filled(int64_t value, const Dims& shape, DType dtype = DType::kI64) {
  return View::of_constant(Scalar::of(value).to(dtype), shape);
}

// The number of elements of a shape that no tensor vouches for.
inline int64_t checked_count(const Dims& shape, const char* argument) {
  int64_t bound = 1;
  for (const int64_t size : shape)
    bound = size_product(bound, std::max<int64_t>(size, 1), argument);
  return element_count(shape);
}

// `shape` with other sizes in the place of one.
inline Dims with_sizes_at(const Dims& shape, size_t dim, const Dims& sizes) {
  Dims result = shape;
  result.resize(dim);
  result.append(sizes);
  result.append(std::span(shape).subspan(dim + 1));
  return result;
}

// Runs a step into a new temporary.
template <class... Views>
View result_of(Plan& plan, const Primitive& primitive, DType dtype, const Dims& shape,
               const Views&... inputs) {
  View result = plan.temporary(dtype, shape);
  plan.add(primitive, result, inputs...);
  return result;
}

// The others are broadcast to the shape of the first.
template <class... Views>
View mapped(Plan& plan, const Map& map, const View& first, const Views&... others) {
  return result_of(plan, map, map.dtype, first.shape(), first, broadcast(others, first.shape())...);
}

inline View copied(Plan& plan, const View& view, DType dtype) {
  return result_of(plan, Copy{}, dtype, view.shape(), view);
}

inline View as_dtype(Plan& plan, const View& view, DType dtype) {
  return view.dtype == dtype ? view : copied(plan, view, dtype);
}

// Calls change(target) with the elements of `view` in another shape, which may be a copy.
template <class Change>
void change_in_shape(Plan& plan, const View& view, const Dims& shape, const Change& change) {
  if (const std::optional<View> same = reshaped(view, shape)) return change(*same);
  const View copy = copied(plan, view, view.dtype);
  change(reshaped(copy, shape).value());
  plan.add(Copy{}, view, copy);
}

// Each element's row-major position.
inline View numbered(Plan& plan, const Dims& shape) {
  return result_of(plan, Iota{Scalar::of(int64_t{0}), Scalar::of(int64_t{1})}, DType::kI64, shape);
}

inline View wrapped_index(Plan& plan, const View& index, int64_t size) {
  return mapped(plan, {Formula::kWrapIndex, DType::kI64, {Scalar::of(size)}}, index);
}

// Faults on a bad index while it still has the caller's shape and value.
inline void add_index_check(Plan& plan, const View& index, int64_t size) {
  result_of(plan, GatherSlices{0}, DType::kU8, index.shape(), filled(0, {size}, DType::kU8), index);
}

// A vector, repeated along all dimensions of `shape` but `dim`.
inline View spread(View vector, const Dims& shape, size_t dim = 0) {
  while (vector.rank() + dim < shape.size()) vector = unsqueezed(vector, 1);
  return broadcast(vector, shape);
}

// out = base, and then along `dim`, slice index[i] gains slice i of `updates`.
inline void add_slice_sums(Plan& plan, const View& out, const View& base, size_t dim,
                           const View& index, const View& updates) {
  plan.add(Scatter{dim, math::Combine::kAdd}, out, base, spread(index, updates.shape(), dim),
           updates);
}

// How often each number below `size` occurs in a vector.
inline View occurrences(Plan& plan, const View& index, int64_t size) {
  View counts = plan.temporary(DType::kI64, {size});
  add_slice_sums(plan, counts, filled(0, {size}), 0, index, filled(1, index.shape()));
  return counts;
}

inline View running_sums(Plan& plan, const View& view) {
  return result_of(plan, Scan{math::Combine::kAdd, DType::kI64}, DType::kI64, view.shape(), view);
}

// The elements whose coordinates are all equal. The view has a dimension.
inline View diagonal_of(View view) {
  const Layout whole = view.layout;
  const int64_t length = *std::min_element(whole.shape.begin(), whole.shape.end());
  view.layout = {{length},
                 {std::accumulate(whole.strides.begin(), whole.strides.end(), int64_t{0})}};
  return view;
}

// The real and the imaginary part of each element, along a new last dimension.
inline View complex_parts(const View& view) {
  View parts = unsqueezed(view, view.rank(), 2);
  parts.dtype = view.dtype == DType::kC64 ? DType::kF32 : DType::kF64;
  parts.offset *= 2;
  for (int64_t& stride : parts.layout.strides) stride *= 2;
  parts.layout.strides.back() = 1;
  return parts;
}

// Compress may leave a part of its output alone, which in a temporary would be undefined.
inline void add_compress(Plan& plan, const Compress& compress, const View& out, const View& mask,
                         const std::optional<View>& source = std::nullopt) {
  if (out.storage == View::Storage::kTemporary) {
    plan.add(Copy{}, out, filled(0, out.shape(), out.dtype));
  }
  Step& step = plan.add(compress, out, mask);
  if (source) step.inputs.push_back(*source);
}

// The same into `out` taken as flat. The client shrinks it without moving anything.
inline void add_packed(Plan& plan, const Compress& compress, const View& out, const View& mask,
                       const std::optional<View>& source = std::nullopt) {
  write_in_shape(plan, out, {out.count()},
                 [&](const View& flat) { add_compress(plan, compress, flat, mask, source); });
}

}  // namespace foothill::ops::steps
