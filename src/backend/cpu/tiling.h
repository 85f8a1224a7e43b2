// Cuts operands of one shape into blocks that suit the caches, and shares them among the threads.
#pragma once

#include <span>

#include "backend/cpu/machine.h"
#include "base/axes.h"

namespace foothill::cpu {

class Tiling {
 public:
  enum class Order : uint8_t {
    kAny,       // Columns are what is adjacent in the first operand.
    kRowMajor,  // Columns are consecutive row-major positions.
  };

  // One block of every operand.
  class Tile {
   public:
    Tile(const Tiling& tiling, int64_t number)
        : tiling_(tiling), odometer_(tiling.tiles_, number) {}

    BlockShape shape() const;
    Block block(size_t operand) const;
    // In Order::kRowMajor, the position of a row's first element.
    int64_t position(int64_t row) const {
      return odometer_.offset(kPosition) + row * tiling_.rows_.strides[kPosition];
    }
    void advance() { odometer_.advance(); }

   private:
    const Tiling& tiling_;
    Odometer odometer_;
  };

  // The operands, which must not be empty, have to outlive this. `staged` says that some will be
  // copied for a reason that their strides do not show, so that tiles have to stay small.
  Tiling(std::span<const Operand> operands, Order order, bool staged);

  int64_t tile_count() const { return iteration_count(tiles_); }
  BlockShape largest_tile() const { return largest_; }

  // Whether rows are so short that a kernel should take a whole tile as one run.
  bool is_flat() const { return flat_; }

  // Whether an operand's elements are adjacent along each run.
  bool is_dense(size_t operand) const;
  // Whether it has one element for each run.
  bool is_repeated(size_t operand) const { return !flat_ && columns_.strides[operand] == 0; }

 private:
  // Row-major positions are tracked as the offsets of one more operand, so Order::kRowMajor takes
  // one operand fewer.
  static constexpr size_t kPosition = kMaxLoopOperands - 1;

  size_t crossing_axis(const Axes& axes) const;

  std::span<const Operand> operands_;
  Axis columns_;
  Axis rows_;
  BlockShape largest_{};
  bool flat_ = false;
  Axes tiles_;  // Along the columns, then the rows, then the rest.
};

}  // namespace foothill::cpu
