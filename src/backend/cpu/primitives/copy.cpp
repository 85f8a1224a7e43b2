#include <array>

#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/streaming.h"
#include "backend/cpu/tiling.h"

namespace foothill::cpu {
namespace {

// Only a row's own elements may be written in any order: with a stride other than 0 they differ.
void copy_in_order(const Kernels& kernels, const Operand& out, const Operand& in) {
  Axes rows = axes_of(out.shape(), {out.strides(), in.strides()});
  const Axis columns = extract_axis(rows);
  const int64_t first = columns.strides[0] == 0 ? columns.size - 1 : 0;
  Odometer row(rows);
  for (int64_t left = iteration_count(rows); left > 0; --left, row.advance()) {
    const Block to{out.at(row.offset(0)), out.dtype, 0, columns.strides[0]};
    const Block from{in.at(row.offset(1)), in.dtype, 0, columns.strides[1]};
    copy_block(kernels, to.at(0, first), from.at(0, first), {1, columns.size - first});
  }
}

void copy_run(const Kernels& kernels, const Operand& out, const Operand& in, int64_t count) {
  if (out.dtype == in.dtype) {
    kernels.copy_bytes(out.data, in.data, count * size_of(out.dtype));
  } else {
    kernels.convert[ordinal(in.dtype)][ordinal(out.dtype)](out.data, in.data, count);
  }
}

void copy_tiles(const Kernels& kernels, const Tiling& tiling, int64_t begin, int64_t end) {
  Tiling::Tile tile(tiling, begin);
  for (int64_t number = begin; number < end; ++number, tile.advance()) {
    copy_block(kernels, tile.block(0), tile.block(1), tile.shape());
  }
}

void stream_tiles(const Kernels& kernels, const Tiling& tiling, int64_t begin, int64_t end) {
  const StreamFence fence(kernels);
  Tiling::Tile tile(tiling, begin);
  for (int64_t number = begin; number < end; ++number, tile.advance()) {
    const Block out = tile.block(0);
    const Block in = tile.block(1);
    const BlockShape shape = tile.shape();
    for (int64_t row = 0; row < shape.rows; ++row) {
      kernels.stream_bytes(out.at(row, 0).data, in.at(row, 0).data,
                           shape.columns * size_of(out.dtype));
    }
  }
}

// For an input of one value.
void stream_fill(const Kernels& kernels, const Operand& out, const Operand& in, Range elements) {
  alignas(kCacheLine) std::array<std::byte, 8 * kKiB> repeats;
  const int64_t size = size_of(out.dtype);
  const int64_t most = std::ssize(repeats) / size;
  copy_block(kernels, {repeats.data(), out.dtype, 0, 1}, {in.data, in.dtype, 0, 0}, {1, most});
  const StreamFence fence(kernels);
  for (int64_t next = elements.begin; next < elements.end; next += most) {
    kernels.stream_bytes(out.at(next), repeats.data(), std::min(most, elements.end - next) * size);
  }
}

}  // namespace

void copy_serially(const Kernels& kernels, const Operand& out, const Operand& in) {
  const std::array operands{out, in};
  const Tiling tiling(operands, Tiling::Order::kAny, out.dtype != in.dtype);
  copy_tiles(kernels, tiling, 0, tiling.tile_count());
}

void copy_operand(const Machine& machine, const Operand& out, const Operand& in) {
  const int64_t count = out.count();
  if (count == 0 || (out.data == in.data && out.dtype == in.dtype)) return;
  if (count < 2 * kParallelGrain && out.layout->is_row_major() && in.layout->is_row_major()) {
    return copy_run(machine.kernels, out, in, count);
  }
  const int64_t size = size_of(out.dtype);
  if (machine.overflows_cache(count * size) && out.layout->is_row_major() &&
      in.layout->reach().size() == 1) {
    return machine.pool.parallel_for(count, kParallelGrain, [&](int64_t begin, int64_t end) {
      stream_fill(machine.kernels, out, in, {begin, end});
    });
  }
  const std::array operands{out, in};
  const Tiling tiling(operands, Tiling::Order::kAny, out.dtype != in.dtype);
  const bool streams = machine.overflows_cache(2 * count * size) && out.dtype == in.dtype &&
                       tiling.is_dense(0) && tiling.is_dense(1) &&
                       tiling.largest_tile().columns * size >= kShortestStreamedBytes;
  machine.pool.parallel_for(tiling.tile_count(), grain_for(tiling.largest_tile().count()),
                            [&](int64_t begin, int64_t end) {
                              (streams ? stream_tiles : copy_tiles)(machine.kernels, tiling, begin,
                                                                    end);
                            });
}

void fill_operand(const Machine& machine, const Operand& out, double value) {
  const Layout repeated{out.shape(), Dims(out.rank(), 0)};
  copy_operand(machine, out, {reinterpret_cast<std::byte*>(&value), DType::kF64, &repeated});
}

Outcome run(const Machine& machine, const Copy& copy, Operands operands) {
  if (copy.ordered) {
    copy_in_order(machine.kernels, operands[Copy::kOut], operands[Copy::kSource]);
  } else {
    copy_operand(machine, operands[Copy::kOut], operands[Copy::kSource]);
  }
  return Outcome::kDone;
}

Outcome run(const Machine& machine, const Concatenate& concatenate, Operands operands) {
  const Operand& out = operands.front();
  const Operands inputs = operands.subspan(1);
  const size_t dim = concatenate.dim;
  if (out.count() == 0) return Outcome::kDone;
  const auto copy_inputs = [&](const Machine& threads, int64_t begin, int64_t end) {
    int64_t first = 0;
    for (const Operand& input : inputs.first(begin)) first += input.shape()[dim];
    Layout part = *out.layout;
    for (const Operand& input : inputs.subspan(begin, end - begin)) {
      part.shape[dim] = input.shape()[dim];
      copy_operand(threads, {out.at(first * out.stride(dim)), out.dtype, &part}, input);
      first += part.shape[dim];
    }
  };
  // Inputs that are too small to cut go to the threads whole.
  const int64_t average = out.count() / std::ssize(inputs);
  if (average >= 2 * kParallelGrain) {
    copy_inputs(machine, 0, std::ssize(inputs));
  } else {
    machine.pool.parallel_for(
        std::ssize(inputs), 4 * grain_for(average),
        [&](int64_t begin, int64_t end) { copy_inputs(machine.alone(), begin, end); });
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
