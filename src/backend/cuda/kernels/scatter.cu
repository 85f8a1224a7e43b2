// Atomics would apply duplicates in any order. Instead a team takes its line's updates a chunk at a
// time. Each update claims its element, the earliest claim wins, and the others try again. If
// that goes on for long, as with a padding index, each winner applies its element's other updates
// too.
#include <cstdlib>

#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/scatter_lines.cuh"
#include "backend/cuda/kernels/teams.cuh"

namespace foothill::cuda {
namespace {

constexpr int kMaxBlockThreads = 1024;
constexpr int kUpdatesPerThread = 4;
constexpr int kMaxClaims = 8192;
constexpr uint32_t kUnclaimed = UINT32_MAX;

struct Geometry {
  Teams teams;
  bool tiled;  // The block's lines of the output are kept in shared memory.
  int64_t tile_bytes;
  int claims;  // A power of two. Elements that share a claim only delay each other.

  int64_t shared_bytes() const { return tile_bytes + claims * int64_t{sizeof(uint32_t)}; }
};

template <class T>
struct ScatterByClaims {
  static constexpr int kMaxThreads = kMaxBlockThreads;
  // Any more of the widest would not fit the registers.
  static constexpr int kTurns = sizeof(T) > 8 ? kUpdatesPerThread / 2 : kUpdatesPerThread;
  using Cell = Computed<T>;
  using Starts = ScatterLines::Starts;

  ScatterLines lines;
  Geometry geometry;

  __device__ void operator()(int64_t block) const {
    const Teams& teams = geometry.teams;
    const bool has_line = teams.job(block) < lines.count;
    const Starts line = lines.starts.offsets(has_line ? teams.job(block) : 0);
    const int tiled_length = geometry.tiled && has_line ? static_cast<int>(lines.limit) : 0;
    for (int claim = thread_number(); claim < geometry.claims; claim += teams.count * teams.size) {
      claims()[claim] = kUnclaimed;
    }
    for (int i = teams.member(); i < tiled_length; i += teams.size) {
      tile()[cell_of(i)] = cast<Cell>(base(line, i));
    }
    __syncthreads();
    for (int64_t first = 0; first < lines.updates_per_line; first += kTurns * teams.size) {
      apply_chunk(line, first + teams.member(), has_line ? lines.updates_per_line : 0);
    }
    for (int i = teams.member(); i < tiled_length; i += teams.size) {
      T result = cast<T>(tile()[cell_of(i)]);
      if constexpr (Float16<T>) {
        // An element that nothing touched has to keep its very bits.
        if (is_nan(result) && is_nan(base(line, i))) result = base(line, i);
      }
      lines.target<T>(line, i) = result;
    }
  }

  __device__ void apply_chunk(const Starts& line, int64_t first, int64_t end) const {
    const Teams& teams = geometry.teams;
    std::array<int64_t, kTurns> indices{};
    std::array<Cell, kTurns> updates{};
    FOOTHILL_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      const int64_t number = first + turn * teams.size;
      if (number >= end) continue;
      indices[turn] = lines.index(line, number);
      updates[turn] = lines.update<T>(line, number);
    }
    uint32_t pending = 0;  // A bit for each turn.
    FOOTHILL_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      const int64_t number = first + turn * teams.size;
      if (number < end && lines.accepts(indices[turn], line, number)) pending |= 1U << turn;
    }
    // Unique in the block, and within a team in the order of the updates.
    const auto rank = [](uint32_t turn) { return turn * kMaxBlockThreads + threadIdx.x; };
    const int patience = 2 + kTurns * teams.size / kWarpSize;
    int round = 0;
    do {
      FOOTHILL_UNROLL
      for (int turn = 0; turn < kTurns; ++turn) {
        if ((pending >> turn & 1U) != 0) atomicMin(claim_for(indices[turn]), rank(turn));
      }
      __syncthreads();
      FOOTHILL_UNROLL
      for (int turn = 0; turn < kTurns; ++turn) {
        if ((pending >> turn & 1U) == 0) continue;
        if (atomicCAS(claim_for(indices[turn]), rank(turn), kUnclaimed) != rank(turn)) continue;
        apply(line, indices[turn], updates[turn]);
        pending &= ~(1U << turn);
      }
      if (__syncthreads_or(static_cast<int>(pending)) == 0) return;
    } while (++round < patience);
    apply_in_runs(line, first, end, pending);
  }

  // The same rounds, in which a winner goes on through the chunk, and does for its followers too.
  // It reads the indices again, since registers are short.
  __device__ void apply_in_runs(const Starts& line, int64_t first, int64_t end,
                                uint32_t pending) const {
    const Teams& teams = geometry.teams;
    const int64_t start = first - teams.member();
    const auto for_each_pending = [&](const auto& visit) {
      for (uint32_t left = pending; left != 0; left &= left - 1) {
        const int turn = __ffs(static_cast<int>(left)) - 1;
        const int64_t index = lines.index(line, first + turn * teams.size);
        if (visit(turn, index, turn * kMaxBlockThreads + threadIdx.x)) pending &= ~(1U << turn);
      }
    };
    do {
      for_each_pending([&](int /*turn*/, int64_t index, uint32_t rank) {
        atomicMin(claim_for(index), rank);
        return false;
      });
      __syncthreads();
      for_each_pending([&](int /*turn*/, int64_t index, uint32_t rank) {
        const auto winner = static_cast<int>(*claim_for(index));
        const int thread = winner % kMaxBlockThreads;
        const int64_t number =
            start + winner / kMaxBlockThreads * teams.size + teams.member(thread);
        return *claim_for(index) != rank && teams.team(thread) == teams.team() &&
               lines.index(line, number) == index;
      });
      __syncthreads();
      for_each_pending([&](int turn, int64_t index, uint32_t rank) {
        if (atomicCAS(claim_for(index), rank, kUnclaimed) != rank) return false;
        apply_run(line, index, first + turn * teams.size,
                  std::min(end, start + kTurns * teams.size));
        return true;
      });
    } while (__syncthreads_or(static_cast<int>(pending)) != 0);
  }

  __device__ void apply_run(const Starts& line, int64_t index, int64_t number, int64_t end) const {
    if (static_cast<uint64_t>(index) >= static_cast<uint64_t>(lines.limit))
      return;  // A racing writer's.
    Cell& cell = geometry.tiled ? tile()[cell_of(index)] : lines.target<Cell>(line, index);
    Cell total = cell;
    for (; number < end; ++number) {
      if (lines.index(line, number) == index)
        total = lines.combined(total, lines.update<T>(line, number));
    }
    cell = total;
  }

  __device__ void apply(const Starts& line, int64_t index, Cell update) const {
    if (geometry.tiled) {
      Cell& cell = tile()[cell_of(index)];
      cell = lines.combined(cell, update);
    } else if constexpr (!Float16<T>) {
      T& element = lines.target<T>(line, index);
      element = lines.combine == math::Combine::kReplace ? update : lines.combined(element, update);
    }
  }

  __device__ T base(const Starts& line, int index) const {
    return reinterpret_cast<const T*>(lines.base)[lines.offset(line, ScatterLines::kBase, index)];
  }

  // Without a tile this may wrap, which does not matter to a hash.
  __device__ uint32_t cell_of(int64_t index) const {
    const Teams& teams = geometry.teams;
    const auto number = static_cast<uint32_t>(index);
    const auto team = static_cast<uint32_t>(teams.team());
    return teams.interleaved ? number * teams.count + team
                             : team * static_cast<uint32_t>(lines.limit) + number;
  }

  __device__ uint32_t* claim_for(int64_t index) const {
    const uint32_t cell = cell_of(index);
    return claims() + ((cell ^ cell / kMaxClaims) & (geometry.claims - 1U));
  }

  __device__ Cell* tile() const { return shared_memory<Cell>(); }
  __device__ uint32_t* claims() const { return shared_memory<uint32_t>(geometry.tile_bytes); }
};

// `interleaved` says that neighbouring lines, not a line's updates, are neighbours in memory.
Geometry geometry_for(const Gpu& gpu, const ScatterLines& lines, bool interleaved) {
  constexpr int kLinesPerSector = 8;
  const int64_t line_bytes = lines.limit * size_of(computed(lines.dtype));
  const int64_t room = gpu.max_shared_bytes() - kMaxClaims * int64_t{sizeof(uint32_t)};
  const bool dense = lines.limit <= 4 * lines.updates_per_line;
  const bool tiled = line_bytes <= room && (dense || kFloat16Types.contains(lines.dtype));

  // A chunk that is longer than its line would only add rounds. A large tile leaves room for few
  // blocks, so each needs more threads.
  const int64_t chunk = tiled ? lines.limit : std::min(lines.updates_per_line, lines.limit);
  const int size = power_of_two(ceil_div(chunk, kUpdatesPerThread), 1,
                                power_of_two(chunk / 16, kUsualThreads, kMaxBlockThreads));
  Teams teams{power_of_two(lines.count / gpu.multiprocessors(), std::max(kWarpSize / size, 1),
                           Teams::of_size(size).count),
              size, interleaved};
  if (interleaved) {
    teams.count = std::max(teams.count, power_of_two(lines.count, 1, kLinesPerSector));
  }
  while (tiled && teams.count * line_bytes > room) teams.count /= 2;
  teams.size = std::min(teams.size, kMaxBlockThreads / teams.count);

  const int64_t cells = std::min<int64_t>(lines.limit, kMaxClaims) * teams.count;
  const int claims = power_of_two(std::min<int64_t>(cells, 16 * teams.threads()), 1, kMaxClaims);
  return {teams, tiled, tiled ? round_up(teams.count * line_bytes, kPacketBytes) : 0, claims};
}

bool needs_sorting(const Gpu& gpu, const ScatterLines& lines, const Geometry& geometry) {
  // Shorter lines are done before a sort would be.
  constexpr int64_t kLongLine = 32 * kKiB;
  const bool leaves_gpu_idle = geometry.teams.blocks_for(lines.count) < gpu.multiprocessors() / 4;
  const bool has_no_sums = kFloat16Types.contains(lines.dtype) && !geometry.tiled;
  return has_no_sums || (leaves_gpu_idle && lines.updates_per_line > kLongLine);
}

DType scattered_as(DType dtype, math::Combine combine) {
  return combine == math::Combine::kReplace || kIntegers.contains(dtype) ? moved_as(dtype) : dtype;
}

}  // namespace

void run(const Machine& machine, const Scatter& scatter, Operands operands) {
  const Operand& out = operands[Scatter::kOut];
  const Operand& base = operands[Scatter::kBase];
  const Operand& index = operands[Scatter::kIndex];
  const Operand& updates = operands[Scatter::kUpdates];
  if (index.count() == 0) return copy_operand(machine, out, base);

  const size_t dim = scatter.dim;
  const Dims positions = Layout::row_major(index.shape()).strides;
  const auto lines_from = [&](const Operand& source) {
    const std::array strides{out.strides(), source.strides(), index.strides(), updates.strides(),
                             &positions};
    Axes axes = axes_of(index.shape(), strides, dim);
    sort_by_stride(axes, ScatterLines::kOut);
    merge_adjacent(axes);
    Offsets steps{};
    for (size_t k = 0; k < strides.size(); ++k) steps[k] = (*strides[k])[dim];
    const ScatterLines lines{scattered_as(out.dtype, scatter.combine),
                             scatter.combine,
                             updates.dtype != out.dtype,
                             out.data,
                             source.data,
                             {index.data, index.dtype},
                             updates.data,
                             iteration_count(axes),
                             index.shape()[dim],
                             out.shape()[dim],
                             steps,
                             Locator<ScatterLines::kRoles>(axes),
                             machine.faults};
    const bool interleaved = !axes.empty() && std::abs(axes[0].strides[ScatterLines::kOut]) <
                                                  std::abs(steps[ScatterLines::kOut]);
    return std::pair(lines, interleaved);
  };

  const auto [in_place, interleaved] = lines_from(out);
  const Geometry geometry = geometry_for(machine.gpu, in_place, interleaved);
  const bool sorts = needs_sorting(machine.gpu, in_place, geometry);
  // Tiles that cover the output can take the base along.
  const bool copies = geometry.tiled && !sorts && in_place.count * in_place.limit == out.count();
  if (!copies) copy_operand(machine, out, base);
  if (sorts) return scatter_by_sorting(machine, in_place);

  const ScatterLines lines = copies ? lines_from(base).first : in_place;
  const Grid grid{geometry.teams.blocks_for(lines.count), geometry.teams.threads(),
                  geometry.shared_bytes()};
  visit_among<kScatteredTypes>(lines.dtype, [&]<class T>(std::type_identity<T>) {
    launch(machine, grid, ScatterByClaims<T>{lines, geometry});
  });
}

}  // namespace foothill::cuda
