// Cuts an elementwise loop into pieces, each of which one launch can do with 32-bit indices.
#pragma once

#include <span>

#include "backend/cuda/gpu.h"
#include "base/axes.h"
#include "base/function_ref.h"

namespace foothill::cuda {

// The widest access of a thread.
inline constexpr int64_t kPacketBytes = 16;

// Fewer than 2^31 elements, and no axis of size 1 among several.
inline constexpr size_t kMaxPieceRank = 31;

struct LoopOperand {
  const std::byte* data;  // Null for one that is not in memory.
  int64_t element_size;
  const Dims* strides;
};

struct Piece {
  enum class Kind : uint8_t {
    kElements,
    kTiles,    // An input lies across the output, along the second axis.
    kPackets,  // The first axis counts packets. Along it, memory is adjacent or one element.
  };

  Kind kind;
  Axes axes;  // At least one.
  Offsets origin;
};

// The output comes first. `width` is the number of elements in a packet, or 1 for no packets.
void for_each_piece(const Gpu& gpu, const Dims& shape, std::span<const LoopOperand> operands,
                    int64_t width, FunctionRef<void(const Piece&)> launch);

}  // namespace foothill::cuda
