#include "backend/cpu/run_loop.h"

#include <algorithm>

#include "backend/cpu/memory.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/streaming.h"

namespace foothill::cpu {
namespace {

constexpr size_t kMaxOperands = kMaxMapInputs + 1;

class RunLoop {
 public:
  RunLoop(const Kernels& kernels, std::span<const Operand> operands, std::span<const DType> dtypes,
          Tiling::Order order, Pass pass, bool takes_repeats)
      : kernels_(kernels), dtypes_(dtypes), tiling_(operands, order, converts(operands, dtypes)) {
    const BlockShape largest = tiling_.largest_tile();
    for (size_t k = 0; k < operands.size(); ++k) {
      if (operands[k].dtype == dtypes[k] && tiling_.is_dense(k)) continue;
      const bool unpadded = tiling_.is_flat() || largest.rows == 1;
      int64_t pitch = unpadded ? largest.columns : padded_pitch(largest.columns, dtypes[k]);
      if (takes_repeats && k > 0 && tiling_.is_repeated(k)) {
        repeated_ |= 1U << (k - 1);
        pitch = kCacheLine / size_of(dtypes[k]);
      }
      stages_[k] = {scratch_bytes_, pitch};
      scratch_bytes_ += round_up(largest.rows * pitch * size_of(dtypes[k]), kCacheLine);
    }
    const int64_t run_bytes = run_shape(largest).columns * size_of(dtypes[0]);
    if (!is_staged(0) && run_bytes >= kShortestStreamedBytes) pass_ = pass;
  }

  const Tiling& tiling() const { return tiling_; }

  void run(int64_t first_tile, int64_t end_tile, FunctionRef<void(const Run&)> kernel) const {
    const Scratch scratch(scratch_bytes_);
    const StreamFence fence(kernels_, pass_ == Pass::kStreamed);
    // A broadcast input is staged once and serves many tiles.
    std::array<const std::byte*, kMaxOperands> staged_from{};
    BlockShape staged_shape{};
    Tiling::Tile tile(tiling_, first_tile);
    for (int64_t number = first_tile; number < end_tile; ++number, tile.advance()) {
      const BlockShape shape = tile.shape();
      std::array<Block, kMaxOperands> dense;
      for (size_t k = 0; k < dtypes_.size(); ++k) {
        const Block block = tile.block(k);
        dense[k] = block;
        if (!is_staged(k)) continue;
        dense[k] = {scratch.data() + stages_[k].offset, dtypes_[k], stages_[k].pitch, 1};
        if (k == 0 || (block.data == staged_from[k] && shape == staged_shape)) continue;
        copy_block(kernels_, dense[k], block,
                   {shape.rows, is_repeated(k) ? stages_[k].pitch : shape.columns});
        staged_from[k] = block.data;
      }
      staged_shape = shape;
      run_rows(tile, dense, run_shape(shape), kernel);
      if (is_staged(0)) copy_block(kernels_, tile.block(0), dense[0], shape);
    }
  }

 private:
  // Where an operand's tile lies in the scratch.
  struct Stage {
    int64_t offset = 0;
    int64_t pitch = 0;
  };

  static bool converts(std::span<const Operand> operands, std::span<const DType> dtypes) {
    for (size_t k = 0; k < operands.size(); ++k) {
      if (operands[k].dtype != dtypes[k]) return true;
    }
    return false;
  }

  bool is_staged(size_t operand) const { return stages_[operand].pitch != 0; }
  bool is_repeated(size_t operand) const { return (repeated_ >> (operand - 1) & 1U) != 0; }

  BlockShape run_shape(BlockShape tile) const {
    return tiling_.is_flat() ? BlockShape{1, tile.count()} : tile;
  }

  void run_rows(const Tiling::Tile& tile, const std::array<Block, kMaxOperands>& dense,
                BlockShape shape, FunctionRef<void(const Run&)> kernel) const {
    for (int64_t row = 0; row < shape.rows; ++row) {
      Run run{dense[0].at(row, 0).data, {}, shape.columns, tile.position(row), pass_, repeated_};
      for (size_t k = 1; k < dtypes_.size(); ++k) run.in[k - 1] = dense[k].at(row, 0).data;
      kernel(run);
    }
  }

  const Kernels& kernels_;
  std::span<const DType> dtypes_;
  Tiling tiling_;
  std::array<Stage, kMaxOperands> stages_;
  int64_t scratch_bytes_ = 0;
  Pass pass_ = Pass::kCached;
  unsigned repeated_ = 0;
};

// For an output, none of whose elements share an address.
bool is_gapless(const Layout& layout) {
  const Range reach = layout.reach();
  return reach.begin == 0 && reach.end == layout.count();
}

// Operands that need no loop nest: each is one run of its wanted dtype, with its dimensions in the
// same order as the others, or an input of one value.
class DenseLoop {
 public:
  DenseLoop(const Kernels& kernels, FunctionRef<void(const Run&)> kernel, Pass pass)
      : pass_(pass), kernels_(kernels), kernel_(kernel) {}

  bool accepts(std::span<const Operand> operands, std::span<const DType> dtypes,
               Tiling::Order order) {
    if (operands.size() > kMostOperands) return false;
    const Layout& out = *operands[0].layout;
    const bool permuted = !out.is_row_major();
    if (permuted && (order != Tiling::Order::kAny || !is_gapless(out))) return false;
    for (size_t k = 0; k < operands.size(); ++k) {
      const Layout& layout = *operands[k].layout;
      if (operands[k].dtype != dtypes[k]) return false;
      data_[k] = operands[k].data;
      dtypes_[k] = dtypes[k];
      if (k == 0 || (permuted ? layout.strides == out.strides : layout.is_row_major())) continue;
      if (repeated_ != 0 || layout.reach().size() != 1) return false;
      repeated_ = static_cast<uint8_t>(k);
    }
    count_ = static_cast<uint8_t>(operands.size());
    return true;
  }

  void operator()(int64_t begin, int64_t end) const {
    alignas(kCacheLine) std::array<std::byte, 8 * kKiB> repeats;
    const StreamFence fence(kernels_, pass_ == Pass::kStreamed);
    int64_t length = end - begin;
    if (repeated_ != 0) {
      const DType dtype = dtypes_[repeated_];
      length = std::min(length, std::ssize(repeats) >> size_class(size_of(dtype)));
      copy_block(kernels_, {repeats.data(), dtype, 0, 1}, {data_[repeated_], dtype, 0, 0},
                 {1, length});
    }
    for (; begin < end; begin += length) {
      const auto at = [&](size_t k) { return data_[k] + begin * size_of(dtypes_[k]); };
      Run run{at(0), {}, std::min(length, end - begin), begin, pass_};
      for (size_t k = 1; k < count_; ++k) run.in[k - 1] = k == repeated_ ? repeats.data() : at(k);
      kernel_(run);
    }
  }

 private:
  // With this many, the members fill one cache line, which is all that a helper thread has to fetch
  // before it can start.
  static constexpr size_t kMostOperands = 4;

  alignas(kCacheLine) std::array<std::byte*, kMostOperands> data_{};
  std::array<DType, kMostOperands> dtypes_{};
  uint8_t count_ = 0;
  uint8_t repeated_ = 0;  // The input that is one value, if any.
  Pass pass_;
  const Kernels& kernels_;
  FunctionRef<void(const Run&)> kernel_;
};

// Zen 5 reads one sequence a third faster than four, and earlier Zens read four faster. Of AMD's
// processors, Zen 5 is the first with VP2INTERSECT.
bool gains_by_interleaving() {
#ifdef __x86_64__
  return !(__builtin_cpu_is("amd") && __builtin_cpu_supports("avx512vp2intersect"));
#else
  return true;
#endif
}

Pass choose_pass(const Machine& machine, std::span<const Operand> operands, int64_t count) {
  constexpr int64_t kMostBytesPerElement = kMaxOperands << (kSizeClassCount - 1);
  if (!machine.overflows_cache(count * kMostBytesPerElement)) return Pass::kCached;
  int64_t bytes = count * size_of(operands[0].dtype);
  bool in_place = false;
  for (const Operand& input : operands.subspan(1)) {
    if (input.data == operands[0].data) {
      in_place = true;
    } else {
      // What a broadcast repeats counts once.
      bytes += std::min(count, input.layout->reach().size()) * size_of(input.dtype);
    }
  }
  if (!machine.overflows_cache(bytes)) return Pass::kCached;
  if (!in_place) return Pass::kStreamed;
  return gains_by_interleaving() ? Pass::kInterleaved : Pass::kCached;
}

}  // namespace

void for_each_run(const Machine& machine, std::span<const Operand> operands,
                  std::span<const DType> dtypes, Tiling::Order order,
                  FunctionRef<void(const Run&)> kernel, bool takes_repeats) {
  const int64_t count = operands[0].count();
  if (count == 0) return;
  const Pass pass = choose_pass(machine, operands, count);
  if (DenseLoop dense(machine.kernels, kernel, pass); dense.accepts(operands, dtypes, order)) {
    return machine.pool.parallel_for(count, kParallelGrain, dense);
  }
  const RunLoop loop(machine.kernels, operands, dtypes, order, pass, takes_repeats);
  const int64_t tiles = loop.tiling().tile_count();
  if (tiles == 1) return loop.run(0, 1, kernel);
  machine.pool.parallel_for(tiles, grain_for(loop.tiling().largest_tile().count()),
                            [&](int64_t begin, int64_t end) { loop.run(begin, end, kernel); });
}

}  // namespace foothill::cpu
