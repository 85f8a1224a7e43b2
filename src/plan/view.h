#pragma once

#include <cstddef>
#include <cstdint>

#include "base/dtype.h"
#include "base/layout.h"
#include "base/scalar.h"

namespace foothill {

// Strided elements whose address is not known until the plan runs.
struct View {
  enum class Storage : uint8_t { kArgument, kTemporary, kConstant };

  Storage storage = Storage::kArgument;
  DType dtype = DType::kF32;
  uint32_t slot = 0;   // Which argument or temporary.
  int64_t offset = 0;  // In elements, from the slot's address.
  Layout layout;
  Scalar constant;
  // For an input that is an argument: it is read as the plan's earlier steps have left it.
  bool is_read_back = false;

  // One value, repeated to fill a shape.
  static View of_constant(const Scalar& value, const Dims& shape = {}) {
    return {Storage::kConstant, value.dtype(), 0, 0, {shape, Dims(shape.size(), 0)}, value};
  }

  const Dims& shape() const { return layout.shape; }
  size_t rank() const { return layout.rank(); }
  int64_t count() const { return layout.count(); }
};

// The base address of each argument slot, or of each temporary.
using Addresses = SmallVector<std::byte*, 8>;

}  // namespace foothill
