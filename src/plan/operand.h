#pragma once

#include <span>

#include "plan/plan.h"

namespace foothill {

// A view whose address is known. One that is absent converts to false.
struct Operand {
  std::byte* data = nullptr;
  DType dtype = DType::kF32;
  const Layout* layout = nullptr;
  bool is_constant = false;  // Then `data` is one value, in the host's memory.

  explicit operator bool() const { return layout != nullptr; }

  const Dims& shape() const { return layout->shape; }
  size_t rank() const { return layout->rank(); }
  int64_t count() const { return layout->count(); }
  int64_t stride(size_t dim) const { return layout->strides[dim]; }
  const Dims* strides() const { return &layout->strides; }
  std::byte* at(int64_t offset) const { return data + offset * size_of(dtype); }
};

// By the primitive's roles; if it has none, the output, the inputs, and then the side outputs. No
// two outputs overlap, and an input is apart from them unless Step::may_coincide allows otherwise.
using Operands = std::span<const Operand>;

// Where a plan's views lie during one run of it.
struct Memory {
  const Plan& plan;
  const Addresses& arguments;
  std::byte* arena;

  Operand bind(const View& view) const {
    std::byte* data = nullptr;
    switch (view.storage) {
      case View::Storage::kArgument: data = arguments[view.slot]; break;
      case View::Storage::kTemporary: data = arena + plan.temporaries[view.slot].offset; break;
      case View::Storage::kConstant: data = const_cast<std::byte*>(view.constant.data()); break;
    }
    return {data + view.offset * size_of(view.dtype), view.dtype, &view.layout,
            view.storage == View::Storage::kConstant};
  }

  // The operands refer to the step.
  SmallVector<Operand, 8> operands_of(const Step& step) const {
    SmallVector<Operand, 8> operands;
    operands.reserve(step.output_count() + step.inputs.size());
    const size_t role_count = step.access_by_role().size();
    const auto add = [&](const View& view) {
      operands.push_back(bind(view));
      while (operands.size() < role_count && !step.has(operands.size())) operands.emplace_back();
    };
    add(step.output);
    for (const View& input : step.inputs) add(input);
    for (const View& side : step.side_outputs) add(side);
    return operands;
  }
};

}  // namespace foothill
