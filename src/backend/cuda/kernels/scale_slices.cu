// Sums are doubles, added in an order that the layout alone decides, so results are repeatable.
#include <cstdlib>

#include "backend/cuda/kernels/elementwise.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/teams.cuh"

namespace foothill::cuda {
namespace {

constexpr size_t kOut = 0;
constexpr size_t kIn = 1;

// Calls body(std::integral_constant<int, p>{}), which keeps the choice out of its loops.
template <class Body>
__device__ double for_order(int p, const Body& body) {
  switch (p) {
    case 0: return body(std::integral_constant<int, 0>{});
    case 1: return body(std::integral_constant<int, 1>{});
    case 2: return body(std::integral_constant<int, 2>{});
    default: return body(std::integral_constant<int, math::kMaxNormOrder>{});
  }
}

__device__ double factor_for(double sum, const math::NormLimit& limit) {
  return for_order(
      limit.p, [&](auto p) { return math::norm_factor<decltype(p)::value>(sum, limit.max_norm); });
}

// A slice with a NaN keeps its very bits.
struct Scale {
  template <class T>
  __device__ T operator()(T value, double factor) const {
    return std::isnan(factor) ? value : math::scaled(value, factor);
  }
};

// A team keeps its slice in registers between summing and scaling, and so reads it only once.
template <class T, int Width>
struct ScaleHeldSlices {
  static constexpr int kMaxThreads = 1024;
  static constexpr int kHeld = 4;
  using Held = Packet<T, Width>;

  T* out;
  const T* in;
  Axis slices;
  Axis packets;
  math::NormLimit limit;
  Teams teams;

  __device__ void operator()(int64_t block) const {
    const int64_t slice = teams.job(block);
    const int length = slice < slices.size ? static_cast<int>(packets.size) : 0;
    const auto number = [&](int turn) { return teams.member() + turn * teams.size; };
    const auto offset = [&](size_t operand, int turn) {
      return slice * slices.strides[operand] + number(turn) * packets.strides[operand];
    };
    std::array<Held, kHeld> held{};
    FOOTHILL_UNROLL
    for (int turn = 0; turn < kHeld; ++turn) {
      if (number(turn) < length)
        held[turn] = *reinterpret_cast<const Held*>(in + offset(kIn, turn));
    }
    const double own_sum = for_order(limit.p, [&](auto p) {
      double sum = 0;
      FOOTHILL_UNROLL
      for (int turn = 0; turn < kHeld; ++turn) {
        if (number(turn) >= length) continue;
        FOOTHILL_UNROLL
        for (int lane = 0; lane < Width; ++lane) {
          sum += math::norm_term<decltype(p)::value>(cast<double>(held[turn][lane]));
        }
      }
      return sum;
    });
    const double factor = factor_for(teams.sum(own_sum), limit);
    FOOTHILL_UNROLL
    for (int turn = 0; turn < kHeld; ++turn) {
      if (number(turn) >= length) continue;
      Held scaled{};
      FOOTHILL_UNROLL
      for (int lane = 0; lane < Width; ++lane) scaled.set(lane, Scale{}(held[turn][lane], factor));
      *reinterpret_cast<Held*>(out + offset(kOut, turn)) = scaled;
    }
  }
};

// A team sums one part of one slice.
template <class T>
struct SumParts {
  static constexpr int kMaxThreads = kUsualThreads;
  static constexpr int kAtOnce = 8;

  double* sums;  // [part][slice]
  const T* in;
  Axis slices;
  int64_t length;
  int64_t part_length;
  int p;
  Teams teams;
  int64_t blocks_per_part;
  Locator<2> elements;

  __device__ void operator()(int64_t block) const {
    const int64_t part = block / blocks_per_part;
    const int64_t slice = teams.job(block % blocks_per_part);
    const int64_t begin = part * part_length + teams.member();
    const int64_t end = slice < slices.size ? std::min((part + 1) * part_length, length) : 0;
    const double sum = teams.sum(for_order(p, [&](auto order) {
      double own = 0;
      for (int64_t first = begin; first < end; first += kAtOnce * teams.size) {
        std::array<T, kAtOnce> values{};  // Zeros add nothing.
        FOOTHILL_UNROLL
        for (int turn = 0; turn < kAtOnce; ++turn) {
          const int64_t i = first + turn * teams.size;
          if (i < end) values[turn] = in[slice * slices.strides[kIn] + elements.offsets(i)[kIn]];
        }
        FOOTHILL_UNROLL
        for (const T value : values) {
          own += math::norm_term<decltype(order)::value>(cast<double>(value));
        }
      }
      return own;
    }));
    if (slice < slices.size && teams.member() == 0) sums[part * slices.size + slice] = sum;
  }
};

struct FindFactors {
  static constexpr int kMaxThreads = kUsualThreads;

  double* factors;
  const double* sums;
  int64_t slices;
  int64_t parts;
  math::NormLimit limit;
  Teams teams;

  __device__ void operator()(int64_t block) const {
    const int64_t slice = teams.job(block);
    double own = 0;
    for (int64_t part = teams.member(); part < parts && slice < slices; part += teams.size) {
      own += sums[part * slices + slice];
    }
    const double sum = teams.sum(own);
    if (slice < slices && teams.member() == 0) factors[slice] = factor_for(sum, limit);
  }
};

template <class T>
class Scaling {
 public:
  Scaling(const Machine& machine, const ScaleSlices& scale, const Operand& out, const Operand& in)
      : machine_(machine),
        scale_(scale),
        out_(out),
        in_(in),
        slices_{out.shape()[scale.dim], {out.stride(scale.dim), in.stride(scale.dim)}},
        elements_(axes_of(out.shape(), {out.strides(), in.strides()}, scale.dim)) {
    sort_by_stride(elements_, kIn);
    merge_adjacent(elements_);
    if (elements_.empty()) elements_.push_back(kUnitAxis);
  }

  void run() const {
    if (suits_packets() ? in_one_pass<kPacketWidth<T>>() : in_one_pass<1>()) return;
    in_two_passes();
  }

 private:
  bool slices_are_interleaved() const {
    return slices_.size > 1 && std::abs(slices_.strides[kIn]) < std::abs(elements_[0].strides[kIn]);
  }

  bool suits_packets() const {
    const auto suits = [&](const Operand& operand, size_t k) {
      return elements_[0].strides[k] == 1 && slices_.strides[k] % kPacketWidth<T> == 0 &&
             reinterpret_cast<uintptr_t>(operand.data) % kPacketBytes == 0;
    };
    return elements_[0].size % kPacketWidth<T> == 0 && suits(out_, kOut) && suits(in_, kIn);
  }

  // Returns whether the slices suit that.
  template <int Width>
  bool in_one_pass() const {
    using Kernel = ScaleHeldSlices<T, Width>;
    const Axis packets = elements_[0].in_blocks(Width);
    const int largest_team = slices_are_interleaved() ? 1 : Kernel::kMaxThreads;
    if (elements_.size() > 1 || packets.size > largest_team * Kernel::kHeld) return false;
    const Teams teams =
        Teams::of_size(power_of_two(ceil_div(packets.size, Kernel::kHeld), 1, largest_team));
    launch(machine_,
           {teams.blocks_for(slices_.size), teams.threads(), teams.shared_bytes_for_sum()},
           Kernel{reinterpret_cast<T*>(out_.data), reinterpret_cast<const T*>(in_.data), slices_,
                  packets, scale_.limit, teams});
    return true;
  }

  void in_two_passes() const {
    // Enough for the largest GPUs, and the same for all so that their results are.
    constexpr int64_t kWantedBlocks = 2048;
    constexpr int kAtOnce = SumParts<T>::kAtOnce;
    const int64_t length = iteration_count(elements_);
    const int largest_team =
        kUsualThreads / (slices_are_interleaved() ? power_of_two(slices_.size, 1, kWarpSize) : 1);
    const Teams teams = Teams::of_size(power_of_two(ceil_div(length, kAtOnce), 1, largest_team),
                                       slices_are_interleaved());
    const int64_t blocks = teams.blocks_for(slices_.size);
    const int64_t part_length =
        round_up(ceil_div(length, ceil_div(kWantedBlocks, blocks)), kAtOnce * teams.size);
    const int64_t parts = ceil_div(length, part_length);

    const Scratch scratch(machine_, (1 + parts) * slices_.size * int64_t{sizeof(double)});
    auto* factors = scratch.as<double>();
    double* sums = factors + slices_.size;
    launch(machine_, {blocks * parts, teams.threads(), teams.shared_bytes_for_sum()},
           SumParts<T>{sums, reinterpret_cast<const T*>(in_.data), slices_, length, part_length,
                       scale_.limit.p, teams, blocks, Locator<2>(elements_)});
    const Teams adders = Teams::of_size(power_of_two(parts, 1, kWarpSize));
    launch(machine_, {adders.blocks_for(slices_.size)},
           FindFactors{factors, sums, slices_.size, parts, scale_.limit, adders});

    Layout by_slice{out_.shape(), Dims(out_.rank(), 0)};
    by_slice.strides[scale_.dim] = 1;
    const std::array operands{out_, in_, Operand{scratch.data(), DType::kF64, &by_slice}};
    for_each_element<true, T, T, double>(machine_, operands, Scale{});
  }

  const Machine& machine_;
  const ScaleSlices& scale_;
  const Operand& out_;
  const Operand& in_;
  Axis slices_;
  Axes elements_;
};

}  // namespace

void run(const Machine& machine, const ScaleSlices& scale, Operands operands) {
  if (operands[ScaleSlices::kOut].count() == 0) return;
  visit_among<kFloatsUpTo32>(operands[ScaleSlices::kOut].dtype, [&]<class T>(
                                                                    std::type_identity<T>) {
    Scaling<T>(machine, scale, operands[ScaleSlices::kOut], operands[ScaleSlices::kSource]).run();
  });
}

}  // namespace foothill::cuda
