#include "backend/cuda/elementwise_loop.h"

#include <algorithm>
#include <cstring>

namespace foothill::cuda {

ElementwiseLoop::ElementwiseLoop(Operands operands, std::span<const Wanted> dtypes)
    : positions_(Layout::row_major(operands[0].shape())) {
  const Operand* next = operands.data();
  for (const Wanted& wanted : dtypes) {
    Port port{};
    const Dims* strides = &positions_.strides;
    if (wanted) {
      const Operand& operand = *next++;
      strides = operand.strides();
      if (operand.is_constant) {
        const Scalar constant = Scalar(operand.dtype, operand.data).to(*wanted);
        std::memcpy(port.value.data(), constant.data(), size_of(*wanted));
      } else {
        port = {operand.data, operand.dtype, operand.dtype != *wanted, {}};
      }
    }
    ports_.push_back(port);
    operands_.push_back({port.data, size_of(port.dtype), strides});
  }
}

bool ElementwiseLoop::casts() const {
  return std::any_of(ports_.begin(), ports_.end(), [](const Port& port) { return port.casts; });
}

void ElementwiseLoop::for_each(const Gpu& gpu, int64_t width,
                               FunctionRef<void(const Piece&)> launch) const {
  for_each_piece(gpu, positions_.shape, {operands_.data(), operands_.size()}, width, launch);
}

Port ElementwiseLoop::port(size_t operand, const Piece& piece) const {
  Port port = ports_[operand];
  const int64_t origin = piece.origin[operand];
  if (port.data != nullptr) port.data += origin * size_of(port.dtype);
  if (operands_[operand].strides == &positions_.strides) {
    std::memcpy(port.value.data(), &origin, sizeof origin);
  }
  return port;
}

}  // namespace foothill::cuda
