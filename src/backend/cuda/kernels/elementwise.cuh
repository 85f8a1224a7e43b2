// out = function(inputs...) for operands of one shape, with any strides and any dtypes.
#pragma once

#include <cstring>
#include <utility>

#include "backend/cuda/elementwise_loop.h"
#include "backend/cuda/kernels/elements.cuh"
#include "backend/cuda/kernels/tiles.cuh"

namespace foothill::cuda {

// An input that is in no memory: the element's row-major position.
struct Position {
  int64_t value;
};

template <int Width, class Function, class Out, class... In>
struct Elementwise {
  static constexpr int kMaxThreads = kUsualThreads;
  // A thread starts all of its loads before it uses any.
  static constexpr size_t kTurns = Width == 1 ? 4 : 2;
  static constexpr size_t kOperands = 1 + sizeof...(In);

  using Nest = Locator<kOperands, int32_t, kMaxPieceRank>;

  struct Turn {
    bool active;
    typename Nest::Found offsets;
  };
  using Turns = std::array<Turn, kTurns>;
  template <class T>
  using Loaded = std::array<Packet<T, Width>, kTurns>;

  std::array<Port, kOperands> ports;
  uint32_t count;
  Tiles tiles;
  Nest nest;
  Function function;

  __device__ void operator()(int64_t block) const {
    run(turns_of(static_cast<int32_t>(block)), std::index_sequence_for<In...>{});
  }

  __device__ Turns turns_of(int32_t block) const {
    std::array<uint32_t, kTurns> iterations;
    FOOTHILL_UNROLL
    for (uint32_t turn = 0; turn < kTurns; ++turn) {
      iterations[turn] = (block * uint32_t{kTurns} + turn) * kMaxThreads + threadIdx.x;
    }
    if constexpr (Width == 1) {
      static_assert(kTurns * kMaxThreads == Tiles::kSide * Tiles::kSide);
      if (tiles.count() > 0) iterations = tiles.template iterations<kTurns>(block);
    }
    Turns turns;
    FOOTHILL_UNROLL
    for (size_t turn = 0; turn < kTurns; ++turn) {
      const bool active = iterations[turn] < count;
      turns[turn] = {active, nest.offsets(active ? static_cast<int32_t>(iterations[turn]) : 0)};
    }
    return turns;
  }

  template <size_t... I>
  __device__ void run(const Turns& turns, std::index_sequence<I...> /*inputs*/) const {
    finish(turns, load<In, 1 + I>(turns)...);
  }

  // Fills each lane of the active turns with read(offset of the packet, lane).
  template <class T, size_t K, class Read>
  __device__ static Loaded<T> by_lane(const Turns& turns, const Read& read) {
    Loaded<T> loaded{};
    FOOTHILL_UNROLL
    for (size_t turn = 0; turn < kTurns; ++turn) {
      if (!turns[turn].active) continue;
      FOOTHILL_UNROLL
      for (int lane = 0; lane < Width; ++lane) {
        loaded[turn].set(lane, read(turns[turn].offsets[K], lane));
      }
    }
    return loaded;
  }

  template <class T, size_t K>
  __device__ Loaded<T> load(const Turns& turns) const {
    const Port& port = ports[K];
    T value;
    memcpy(&value, &port.value, sizeof value);
    if constexpr (std::is_same_v<T, Position>) {
      const int32_t step = nest.innermost_stride(K) / Width;
      return by_lane<T, K>(turns, [&](int32_t offset, int lane) {
        return Position{value.value + offset + lane * step};
      });
    } else {
      const T* data = reinterpret_cast<const T*>(port.data);
      if (data == nullptr) return by_lane<T, K>(turns, [&](int32_t, int) { return value; });
      if constexpr (Width == 1) {
        if (port.casts) {
          return by_lane<T, K>(turns, [&](int32_t offset, int) {
            return load_as<T>(port.data, port.dtype, offset);
          });
        }
      } else if (nest.innermost_stride(K) == 0) {
        return by_lane<T, K>(turns, [&](int32_t offset, int) { return data[offset]; });
      }
      Loaded<T> loaded{};
      FOOTHILL_UNROLL
      for (size_t turn = 0; turn < kTurns; ++turn) {
        if (!turns[turn].active) continue;
        loaded[turn] = *reinterpret_cast<const Packet<T, Width>*>(data + turns[turn].offsets[K]);
      }
      return loaded;
    }
  }

  __device__ void finish(const Turns& turns, const Loaded<In>&... inputs) const {
    // A function that reads memory can then start all of its loads before the first store.
    Loaded<Out> results{};
    FOOTHILL_UNROLL
    for (size_t turn = 0; turn < kTurns; ++turn) {
      if (!turns[turn].active) continue;
      FOOTHILL_UNROLL
      for (int lane = 0; lane < Width; ++lane) {
        results[turn].set(lane, function(inputs[turn][lane]...));
      }
    }
    const Port& port = ports[0];
    FOOTHILL_UNROLL
    for (size_t turn = 0; turn < kTurns; ++turn) {
      if (!turns[turn].active) continue;
      const int32_t offset = turns[turn].offsets[0];
      if (Width == 1 && port.casts) {
        store_as(port.data, port.dtype, offset, results[turn][0]);
      } else {
        *reinterpret_cast<Packet<Out, Width>*>(reinterpret_cast<Out*>(port.data) + offset) =
            results[turn];
      }
    }
  }
};

template <int Width, class Out, class... In, class Function>
void launch_piece(const Machine& machine, const ElementwiseLoop& loop, const Piece& piece,
                  const Function& function) {
  using Kernel = Elementwise<Width, Function, Out, In...>;
  const bool tiled = piece.kind == Piece::Kind::kTiles;
  Kernel kernel{{},
                static_cast<uint32_t>(iteration_count(piece.axes)),
                tiled ? Tiles(piece.axes) : Tiles(),
                typename Kernel::Nest(piece.axes),
                function};
  for (size_t k = 0; k < Kernel::kOperands; ++k) kernel.ports[k] = loop.port(k, piece);
  const int64_t runs = ceil_div(kernel.count, Kernel::kTurns * Kernel::kMaxThreads);
  launch(machine, {tiled ? kernel.tiles.count() : runs}, kernel);
}

template <class T>
inline constexpr auto kWanted = std::is_same_v<T, Position> ? ElementwiseLoop::Wanted()
                                                            : kDTypeOf<T>;

// 16 bytes of the narrowest operand, but at most 32 of the widest.
template <class... T>
inline constexpr int kLoopWidth = std::min(std::max({(kWanted<T> ? kPacketWidth<T> : 1)...}),
                                           std::min({(kWanted<T> ? 2 * kPacketWidth<T>
                                                                 : int{kPacketBytes})...}));

// Operands of other dtypes are cast to `In` and from `Out`. Without `Packets`, one kernel fewer is
// compiled.
template <bool Packets, class Out, class... In, class Function>
void for_each_element(const Machine& machine, Operands operands, const Function& function) {
  constexpr int kWidth = Packets ? kLoopWidth<Out, In...> : 1;
  const std::array dtypes{kWanted<Out>, kWanted<In>...};
  const ElementwiseLoop loop(operands, dtypes);
  loop.for_each(machine.gpu, loop.casts() ? 1 : kWidth, [&](const Piece& piece) {
    if (piece.kind == Piece::Kind::kPackets) {
      launch_piece<kWidth, Out, In...>(machine, loop, piece, function);
    } else {
      launch_piece<1, Out, In...>(machine, loop, piece, function);
    }
  });
}

}  // namespace foothill::cuda
