// Runs all of a FusedMap's formulas on one small tile after another, so that their intermediate
// results stay in the first-level cache.
#include <algorithm>
#include <cstdlib>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/map.h"

namespace foothill::cpu {
namespace {

constexpr int64_t kTileBytes = 2 * kKiB;
constexpr size_t kUsualOperands = 24;

// Shorter rows share a tile.
constexpr int64_t kShortestLoneRow = 128;

// The operands' dimensions, innermost first and merged where all allow it. Unlike Tiling, this
// takes any number of operands.
class Nest {
 public:
  using Strides = SmallVector<int64_t, kUsualOperands>;
  struct Dimension {
    int64_t size;
    Strides strides;
  };

  Nest(Operands operands, int64_t tile_elements) : operands_(operands) {
    const Operand& out = operands.front();
    SmallVector<size_t, kUsualMaxRank> order;
    for (size_t d = out.rank(); d-- > 0;) {
      if (out.shape()[d] > 1) order.push_back(d);
    }
    std::ranges::sort(order, {}, [&](size_t d) { return std::abs(out.stride(d)); });
    for (const size_t d : order) add(d);
    while (dimensions_.size() < 2) dimensions_.push_back({1, Strides(operands.size(), 0)});
    const int64_t columns = std::min(dimensions_[0].size, tile_elements);
    largest_ = {columns >= kShortestLoneRow
                    ? 1
                    : std::min(dimensions_[1].size, floor_div(tile_elements, columns)),
                columns};
  }

  int64_t largest_tile() const { return largest_.count(); }

  int64_t tile_count() const {
    int64_t count = 1;
    for (size_t d = 0; d < dimensions_.size(); ++d) count *= ceil_div(dimensions_[d].size, step(d));
    return count;
  }

  // Gives each operand's block of a tile, and returns their shape.
  BlockShape locate(int64_t tile, std::span<Block> blocks) const {
    for (size_t k = 0; k < operands_.size(); ++k) {
      blocks[k] = {operands_[k].data, operands_[k].dtype, dimensions_[1].strides[k],
                   dimensions_[0].strides[k]};
    }
    BlockShape shape = largest_;
    for (size_t d = 0; tile > 0; ++d) {
      const int64_t tiles = ceil_div(dimensions_[d].size, step(d));
      const int64_t outer = floor_div(tile, tiles);
      const int64_t first = (std::exchange(tile, outer) - outer * tiles) * step(d);
      if (d < 2)
        (d == 0 ? shape.columns : shape.rows) = std::min(step(d), dimensions_[d].size - first);
      for (size_t k = 0; k < operands_.size(); ++k) {
        blocks[k].data += first * dimensions_[d].strides[k] * size_of(blocks[k].dtype);
      }
    }
    return shape;
  }

 private:
  int64_t step(size_t d) const { return d == 0 ? largest_.columns : d == 1 ? largest_.rows : 1; }

  void add(size_t dim) {
    Dimension outer{operands_.front().shape()[dim], {}};
    bool continues = !dimensions_.empty();
    for (size_t k = 0; k < operands_.size(); ++k) {
      outer.strides.push_back(operands_[k].stride(dim));
      continues =
          continues && outer.strides[k] == dimensions_.back().strides[k] * dimensions_.back().size;
    }
    if (continues) {
      dimensions_.back().size *= outer.size;
    } else {
      dimensions_.emplace_back(std::move(outer));
    }
  }

  Operands operands_;
  SmallVector<Dimension, 3> dimensions_;
  BlockShape largest_{};
};

class Interpreter {
 public:
  Interpreter(const Kernels& kernels, const FusedMap::Program& program, Operands operands)
      : kernels_(kernels),
        program_(program),
        operands_(operands),
        nest_(operands, kTileBytes / size_of(program.dtype)) {
    assign_registers();
  }

  const Nest& nest() const { return nest_; }

  void operator()(int64_t begin, int64_t end) const {
    const size_t inputs = program_.input_count;
    const Scratch memory(static_cast<int64_t>(register_count_) * kRegisterBytes);
    SmallVector<std::byte*, 2 * kUsualOperands> values;
    for (const size_t number : registers_)
      values.push_back(memory.data() + number * kRegisterBytes);
    SmallVector<Block, kUsualOperands> blocks(operands_.size(), Block{});
    // A broadcast input is staged once and serves many tiles.
    SmallVector<const std::byte*, kUsualOperands> staged_from(inputs, nullptr);
    BlockShape staged_shape{};
    for (int64_t tile = begin; tile < end; ++tile) {
      const BlockShape shape = nest_.locate(tile, {blocks.data(), blocks.size()});
      if (std::exchange(staged_shape, shape) != shape) std::ranges::fill(staged_from, nullptr);
      const auto dense = [&](std::byte* data) {
        return Block{data, program_.dtype, shape.columns, 1};
      };
      for (size_t i = 0; i < inputs; ++i) {
        const Block& input = blocks[1 + i];
        // An input that is also a result must outlast the stores of the other results.
        const bool is_direct =
            input.dtype == program_.dtype && is_flat(input, shape) && last_uses_[i] != kToTheEnd;
        values[i] = is_direct ? input.data : memory.data() + registers_[i] * kRegisterBytes;
        if (!is_direct && std::exchange(staged_from[i], input.data) != input.data) {
          copy_block(kernels_, dense(values[i]), input, shape);
        }
      }
      compute({values.data(), values.size()}, {&blocks[1], inputs}, shape.count());
      for (size_t i = 0; i < program_.results.size(); ++i) {
        copy_block(kernels_, blocks[i == 0 ? 0 : inputs + i], dense(values[program_.results[i]]),
                   shape);
      }
    }
  }

 private:
  static constexpr int64_t kRegisterBytes = kTileBytes + kCacheLine;
  static constexpr size_t kToTheEnd = SIZE_MAX;

  // Each input has its own. An operation's result takes one that is no longer read.
  void assign_registers() {
    const size_t inputs = program_.input_count;
    const auto& operations = program_.operations;
    last_uses_.resize(inputs + operations.size(), 0);
    for (size_t i = 0; i < operations.size(); ++i) {
      for (const size_t value : operations[i].operands) last_uses_[value] = i;
    }
    for (const size_t value : program_.results) last_uses_[value] = kToTheEnd;
    for (; register_count_ < inputs; ++register_count_) registers_.push_back(register_count_);
    SmallVector<size_t, kUsualOperands> free;
    for (size_t i = 0; i < operations.size(); ++i) {
      for (const size_t value : operations[i].operands) {
        const bool is_dead = value >= inputs && last_uses_[value] == i;
        if (is_dead && std::ranges::count(free, registers_[value]) == 0) {
          free.push_back(registers_[value]);
        }
      }
      registers_.push_back(free.empty() ? register_count_++ : free.extract(free.size() - 1));
    }
  }

  // Between the formulas it asks for the inputs' next tiles, so that memory and arithmetic overlap.
  void compute(std::span<std::byte* const> values, std::span<const Block> inputs,
               int64_t count) const {
    size_t result = program_.input_count;
    size_t fetched = 0;
    for (const auto& [map, operands] : program_.operations) {
      while (fetched < inputs.size() && inputs[fetched].column_stride != 1) ++fetched;
      if (fetched < inputs.size() && count >= kShortestLoneRow) {
        const int64_t bytes = count * size_of(inputs[fetched].dtype);
        prefetch_run(inputs[fetched++].data, bytes, bytes);
      }
      std::array<const void*, kMaxMapInputs> in{};
      std::ranges::transform(operands, in.begin(), [&](size_t value) { return values[value]; });
      kernels_.map->kernel(map.formula, map.dtype)(values[result++], in.data(),
                                                   map.parameters.data(), count, Pass::kCached, 0);
    }
  }

  const Kernels& kernels_;
  const FusedMap::Program& program_;
  Operands operands_;
  Nest nest_;
  SmallVector<size_t, 2 * kUsualOperands> last_uses_;  // For each value, by which operation.
  SmallVector<size_t, 2 * kUsualOperands> registers_;  // For each value.
  size_t register_count_ = 0;
};

}  // namespace

Outcome run(const Machine& machine, const FusedMap& fused, Operands operands) {
  if (operands.front().count() == 0) return Outcome::kDone;
  const Interpreter interpreter(machine.kernels, *fused.program, operands);
  const Nest& nest = interpreter.nest();
  machine.pool.parallel_for(
      nest.tile_count(), grain_for(nest.largest_tile() * std::ssize(fused.program->operations) / 2),
      interpreter);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
