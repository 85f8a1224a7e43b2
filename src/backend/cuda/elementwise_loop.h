#pragma once

#include <array>
#include <optional>

#include "backend/cuda/pieces.h"
#include "plan/operand.h"

namespace foothill::cuda {

// Where an operand of a piece comes from or goes.
struct Port {
  std::byte* data;  // Null for a constant or a position.
  DType dtype;
  bool casts;
  alignas(
      int64_t) std::array<std::byte, kMaxElementSize> value;  // A constant, or a first position.
};

// The host's side of a loop, which needs no template.
class ElementwiseLoop {
 public:
  // Nothing stands for a Position, which takes no operand.
  using Wanted = std::optional<DType>;

  ElementwiseLoop(Operands operands, std::span<const Wanted> dtypes);

  bool casts() const;
  void for_each(const Gpu& gpu, int64_t width, FunctionRef<void(const Piece&)> launch) const;
  Port port(size_t operand, const Piece& piece) const;

 private:
  Layout positions_;
  SmallVector<LoopOperand, kMaxLoopOperands> operands_;
  SmallVector<Port, kMaxLoopOperands> ports_;
};

}  // namespace foothill::cuda
