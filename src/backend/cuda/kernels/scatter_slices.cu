// First finds the last tuple that names each slice, and then writes only those tuples' updates.
#include "backend/cuda/kernels/elements.cuh"
#include "backend/cuda/kernels/faults.cuh"
#include "backend/cuda/kernels/locator.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/teams.cuh"

namespace foothill::cuda {
namespace {

// Both numbers count from 1, so that zeros are an empty entry.
struct alignas(kPacketBytes) Winner {
  Word slice;
  Word tuple;
};

// A hash table that is at most half full, or else has an entry for every slice.
struct Winners {
  Winner* entries;
  int bits;
  bool hashes;

  __device__ Word home_of(Word slice) const {
    return hashes ? slice * 0x9E3779B97F4A7C15U >> (64 - bits) : slice - 1;
  }
  __device__ Word after(Word slot) const { return (slot + 1) & ((Word{1} << bits) - 1); }

  __device__ void enter(Winner candidate) const {
    for (Word slot = home_of(candidate.slice);; slot = after(slot)) {
      const Word holder = atomicCAS(&entries[slot].slice, 0, candidate.slice);
      if (holder != 0 && holder != candidate.slice) continue;
      atomicMax(&entries[slot].tuple, candidate.tuple);
      return;
    }
  }

  __device__ Winner of(Word slice) const {
    for (Word slot = home_of(slice);; slot = after(slot)) {
      const Winner entry = entries[slot];
      if (entry.slice == 0 || entry.slice == slice) return {slice, entry.tuple};
    }
  }
};

struct FindWinners {
  static constexpr int kMaxThreads = kUsualThreads;

  Winners winners;
  Indices indices;
  int64_t tuple_count;
  int64_t index_step;
  Locator<1> tuples;
  FaultSink faults;

  __device__ void operator()(int64_t block) const {
    const int64_t tuple = item_number(block);
    if (tuple >= tuple_count) return;
    const IndexRule& rule = faults.origin.rule;
    const int64_t start = tuples.offsets(tuple)[0];
    if (rule.skips_negative && rule.tuple_size > 0 && indices[start] < 0) return;
    int64_t slice = 0;
    for (int64_t d = 0; d < rule.tuple_size; ++d) {
      const int64_t index = indices[start + d * index_step];
      if (!is_valid(index, rule.limits[d], tuple * rule.tuple_size + d, faults)) return;
      slice = slice * rule.limits[d] + index;
    }
    winners.enter({static_cast<Word>(slice) + 1, static_cast<Word>(tuple) + 1});
  }
};

constexpr size_t kOut = 0;
constexpr size_t kBase = 1;
constexpr size_t kUpdates = 2;

// Offsets count bytes, and a slice is a number of units that are as wide as its layout allows.
struct SliceMoves {
  static constexpr int kMaxThreads = kUsualThreads;
  static constexpr int kTurns = 4;

  Winners winners;
  bool copies_base;  // Then there is a job for every slice, and otherwise for every entry.
  std::byte* out;
  const std::byte* base;
  const std::byte* updates;
  int64_t jobs;
  int64_t units_per_slice;
  int64_t parts_per_slice;
  math::Divider<> by_parts;
  Teams teams;
  Locator<2> slices;
  Locator<1> tuples;
  Locator<3> units;
};

template <class Unit>
struct MoveSlices : SliceMoves {
  __device__ void operator()(int64_t block) const {
    const int64_t group = by_parts.divide(block);
    const int64_t job = teams.job(group);
    if (job >= jobs) return;
    const Winner winner = copies_base ? winners.of(job + 1) : winners.entries[job];
    if (winner.slice == 0) return;
    const auto slice = slices.offsets(static_cast<int64_t>(winner.slice - 1));
    const bool updated = winner.tuple != 0;
    const std::byte* source =
        updated ? updates + tuples.offsets(static_cast<int64_t>(winner.tuple - 1))[0]
                : base + slice[kBase];
    const int64_t first = (block - group * parts_per_slice) * kTurns * teams.size + teams.member();
    std::array<Unit, kTurns> values{};
    std::array<int64_t, kTurns> targets{};
    FOOTHILL_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      if (first + turn * teams.size >= units_per_slice) continue;
      const auto unit = units.offsets(first + turn * teams.size);
      values[turn] =
          *reinterpret_cast<const Unit*>(source + (updated ? unit[kUpdates] : unit[kBase]));
      targets[turn] = slice[kOut] + unit[kOut];
    }
    FOOTHILL_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      if (first + turn * teams.size >= units_per_slice) continue;
      *reinterpret_cast<Unit*>(out + targets[turn]) = values[turn];
    }
  }
};

// The loop nest over these layouts, with strides multiplied by `scale`.
Axes axes_over(std::initializer_list<Layout> layouts, int64_t scale) {
  std::array<const Dims*, kMaxLoopOperands> strides{};
  std::transform(layouts.begin(), layouts.end(), strides.begin(),
                 [](const Layout& layout) { return &layout.strides; });
  Axes axes = axes_of(layouts.begin()->shape, {strides.data(), layouts.size()});
  for (Axis& axis : axes) {
    for (int64_t& stride : axis.strides) stride *= scale;
  }
  merge_adjacent(axes);
  return axes;
}

// The low bits that are zero here are zero in every offset.
uint64_t stride_bits(std::span<const Axis> axes) {
  uint64_t bits = 0;
  for (const Axis& axis : axes) {
    for (const int64_t stride : axis.strides) bits |= static_cast<uint64_t>(stride);
  }
  return bits;
}

void move_slices(const Machine& machine, const Winners& winners, int64_t entries,
                 Operands operands) {
  // Shorter slices are copied faster without looking each one up.
  constexpr int64_t kLongSliceBytes = 256;
  const Operand& out = operands[ScatterSlices::kOut];
  const Operand& base = operands[ScatterSlices::kBase];
  const Operand& updates = operands[ScatterSlices::kUpdates];
  const int64_t size = size_of(out.dtype);
  const auto depth = static_cast<size_t>(operands[ScatterSlices::kIndex].shape().back());
  const size_t tuple_rank = operands[ScatterSlices::kIndex].rank() - 1;
  const auto from = [](const Operand& operand, size_t dim) {
    return operand.layout->dimensions(dim, operand.rank());
  };
  const Axes slices =
      axes_over({out.layout->dimensions(0, depth), base.layout->dimensions(0, depth)}, size);
  const Axes tuples = axes_over({updates.layout->dimensions(0, tuple_rank)}, size);
  Axes units;
  units.push_back({size, {1, 1, 1}});
  units.append(axes_over({from(out, depth), from(base, depth), from(updates, tuple_rank)}, size));
  merge_adjacent(units);

  const bool copies_base = out.data != base.data && iteration_count(units) >= kLongSliceBytes;
  if (!copies_base) copy_operand(machine, out, base);

  uint64_t bits = kPacketBytes | units[0].size | stride_bits(slices) | stride_bits(tuples) |
                  stride_bits(std::span<const Axis>(units).subspan(1));
  for (const Operand* operand : {&out, &base, &updates}) {
    bits |= reinterpret_cast<uintptr_t>(operand->data);
  }
  const int unit_bytes = 1 << std::countr_zero(bits);
  units[0] = units[0].in_blocks(unit_bytes);

  const int64_t length = iteration_count(units);
  const Teams teams =
      Teams::of_size(power_of_two(ceil_div(length, SliceMoves::kTurns), 1, kUsualThreads));
  const int64_t parts = ceil_div(length, SliceMoves::kTurns * teams.size);
  const SliceMoves moves{winners,
                         copies_base,
                         out.data,
                         base.data,
                         updates.data,
                         copies_base ? iteration_count(slices) : entries,
                         length,
                         parts,
                         math::Divider<>(parts),
                         teams,
                         Locator<2>(slices),
                         Locator<1>(tuples),
                         Locator<3>(units)};
  const Grid grid{teams.blocks_for(moves.jobs) * parts};
  switch (unit_bytes) {
    case 1: return launch(machine, grid, MoveSlices<uint8_t>{moves});
    case 2: return launch(machine, grid, MoveSlices<uint16_t>{moves});
    case 4: return launch(machine, grid, MoveSlices<uint32_t>{moves});
    case 8: return launch(machine, grid, MoveSlices<uint64_t>{moves});
    default: return launch(machine, grid, MoveSlices<Packet<uint32_t, 4>>{moves});
  }
}

}  // namespace

void run(const Machine& machine, const ScatterSlices& /*scatter*/, Operands operands) {
  const Operand& out = operands[ScatterSlices::kOut];
  const Operand& index = operands[ScatterSlices::kIndex];
  const size_t tuple_rank = index.rank() - 1;
  const Layout tuples = index.layout->dimensions(0, tuple_rank);
  if (tuples.count() == 0 || (index.count() == 0 && out.count() == 0)) {
    return copy_operand(machine, out, operands[ScatterSlices::kBase]);
  }
  const int64_t slices = out.layout->dimensions(0, index.shape().back()).count();
  const auto bits = static_cast<int>(std::bit_width(2 * static_cast<uint64_t>(tuples.count()) - 1));
  const bool hashes = slices > int64_t{1} << bits;
  const int64_t entries = hashes ? int64_t{1} << bits : std::max<int64_t>(slices, 1);
  const Scratch table(machine, entries * int64_t{sizeof(Winner)});
  table.clear();
  const Winners winners{table.as<Winner>(), bits, hashes};
  launch(machine, Grid::covering(tuples.count()),
         FindWinners{winners,
                     {index.data, index.dtype},
                     tuples.count(),
                     index.stride(tuple_rank),
                     Locator<1>(axes_over({tuples}, 1)),
                     machine.faults});
  if (out.count() > 0) move_slices(machine, winners, entries, operands);
}

}  // namespace foothill::cuda
