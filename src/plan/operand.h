#pragma once

#include <span>

#include "plan/plan.h"

namespace foothill {

// A view whose address is known.
struct Operand {
  std::byte* data;
  DType dtype;
  const Layout* layout;
  bool is_constant = false;  // Then `data` is one value, in the host's memory.

  const Dims& shape() const { return layout->shape; }
  size_t rank() const { return layout->rank(); }
  int64_t count() const { return layout->count(); }
  int64_t stride(size_t dim) const { return layout->strides[dim]; }
  const Dims* strides() const { return &layout->strides; }
  std::byte* at(int64_t offset) const { return data + offset * size_of(dtype); }
};

// The output, the inputs, and then the side outputs. No two outputs overlap. Each input is apart
// from them or, if its access is aligned, may coincide with the first.
using Operands = std::span<const Operand>;

inline Operand bind(const View& view, const Addresses& arguments, const Addresses& temporaries) {
  std::byte* data = nullptr;
  switch (view.storage) {
    case View::Storage::kArgument: data = arguments[view.slot]; break;
    case View::Storage::kTemporary: data = temporaries[view.slot]; break;
    case View::Storage::kConstant: data = const_cast<std::byte*>(view.constant.data()); break;
  }
  return {data + view.offset * size_of(view.dtype), view.dtype, &view.layout,
          view.storage == View::Storage::kConstant};
}

// The operands refer to the step.
inline SmallVector<Operand, 4> operands_of(const Step& step, const Addresses& arguments,
                                           const Addresses& temporaries) {
  SmallVector<Operand, 4> operands;
  operands.push_back(bind(step.output, arguments, temporaries));
  for (const View& input : step.inputs) operands.push_back(bind(input, arguments, temporaries));
  for (const View& side : step.side_outputs) operands.push_back(bind(side, arguments, temporaries));
  return operands;
}

}  // namespace foothill
