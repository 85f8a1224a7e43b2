// Each sequence has a lattice of times and states: its labels, with a blank before, between and
// after them. A block walks it, forwards or backwards. All numbers are logarithms of probabilities.
#include <cmath>

#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/temporary.h"
#include "math/lanes.h"

namespace foothill::cuda {
namespace {

constexpr double kImpossible = -math::kInfinity<double>;

__device__ double merged(double a, double b, double c) {
  const double top = std::fmax(std::fmax(a, b), c);
  const double shift = std::isfinite(top) ? top : 0;
  return std::log(std::exp(a - shift) + std::exp(b - shift) + std::exp(c - shift)) + shift;
}

struct Lattices {
  enum Direction : uint8_t { kForward, kBackward };

  // Ctc and its gradient have these roles in common.
  Lattices(Operands operands, int64_t blank_class, const Operand& memory)
      : log_probs(operands[Ctc::kLogProbs]),
        labels(operands[Ctc::kLabels]),
        input_lengths(operands[Ctc::kInputLengths]),
        label_lengths(operands[Ctc::kLabelLengths]),
        blank(blank_class),
        arriving(memory) {}

  static Dims shape_of(Operands operands, int64_t directions) {
    const Dims& shape = operands[Ctc::kLogProbs].shape();
    return {directions, shape[1], shape[0], 2 * operands[Ctc::kLabels].shape()[1] + 1};
  }

  __device__ int64_t times(int64_t n) const { return input_lengths.read<int64_t>({n}); }
  __device__ int64_t states(int64_t n) const { return 2 * label_lengths.read<int64_t>({n}) + 1; }

  // A bad label is reported by an earlier step, which does not stop this one.
  __device__ int64_t class_of(int64_t n, int64_t state) const {
    if (state % 2 == 0) return blank;
    return std::clamp<int64_t>(labels.read<int64_t>({n, state / 2}), 0, log_probs.shape[2] - 1);
  }

  // The paths after a state's emission. The time may be the one before the walk.
  __device__ double leaving(int64_t direction, int64_t n, int64_t time, int64_t state) const {
    if (state < 0 || state >= states(n)) return kImpossible;
    if (time < 0 || time >= times(n)) {
      return state == (direction == kForward ? 0 : states(n) - 1) ? 0 : kImpossible;
    }
    return arriving.read<double>({direction, n, time, state}) +
           log_probs.read<double>({time, n, class_of(n, state)});
  }

  // A path ends in the last label, or in the blank after it.
  __device__ double log_likelihood(int64_t n) const {
    return merged(leaving(kForward, n, times(n) - 1, states(n) - 1),
                  leaving(kForward, n, times(n) - 1, states(n) - 2), kImpossible);
  }

  Tensor<3> log_probs;
  Tensor<2> labels;
  Tensor<1> input_lengths;
  Tensor<1> label_lengths;
  int64_t blank;
  Tensor<4> arriving;  // [directions, N, T, states]: the paths before each state's emission.
};

struct Walk : Lattices {
  static constexpr int kEnoughBlocks = 1;

  static constexpr int kMaxThreads = kUsualThreads;

  int threads;

  __device__ void operator()(int64_t block) const {
    const int64_t direction = block < arriving.shape[1] ? kForward : kBackward;
    const int64_t n = block - direction * arriving.shape[1];
    const int64_t step = direction == kForward ? 1 : -1;
    const int64_t count = states(n);
    for (int64_t done = 0; done < times(n); ++done) {
      const int64_t time = direction == kForward ? done : times(n) - 1 - done;
      const auto from = [&](int64_t state) { return leaving(direction, n, time - step, state); };
      for (int64_t state = thread_number(); state < count; state += threads) {
        // Only a blank between different labels can be skipped.
        const int64_t far = state - 2 * step;
        const bool skips = far >= 0 && far < count && class_of(n, far) != class_of(n, state);
        arriving.write({direction, n, time, state},
                       merged(from(state), from(state - step), skips ? from(far) : kImpossible));
      }
      __syncthreads();
    }
  }
};

void walk(const Machine& machine, const Lattices& lattices) {
  const Coordinates<4>& shape = lattices.arriving.shape;
  const int threads = power_of_two(shape[3], kWarpSize, kUsualThreads);
  launch(machine, {shape[0] * shape[1], threads}, Walk{lattices, threads});
}

struct StoreLosses : Lattices {
  Tensor<1> losses;

  __device__ void operator()(int64_t n) const { losses.write({n}, -log_likelihood(n)); }
};

struct StoreAlphas : Lattices {
  Tensor<3> alphas;

  __device__ void operator()(const Coordinates<3>& at) const {
    const auto [n, time, state] = at;
    alphas.write(at, time < times(n) ? leaving(kForward, n, time, state) : kImpossible);
  }
};

// A first launch does every class as if no state had it. In a second, the first state of each class
// does that again.
struct StoreGradient : Lattices {
  Tensor<3> out;
  Tensor<1> grad_loss;
  bool zeroes_infinite;
  bool goes_by_states;

  __device__ void operator()(const Coordinates<3>& at) const {
    const auto [time, n, number] = at;
    const double likelihood = log_likelihood(n);
    if (time >= times(n) || likelihood == kImpossible) {
      const bool is_zero = time >= times(n) || zeroes_infinite;
      if (!goes_by_states) out.write(at, is_zero ? 0 : math::kNaN<double>);
      return;
    }
    if (goes_by_states && number >= states(n)) return;
    const int64_t own = goes_by_states ? class_of(n, number) : number;
    double gradient = std::exp(log_probs.read<double>({time, n, own}));
    for (int64_t state = 0; goes_by_states && state < states(n); ++state) {
      if (class_of(n, state) != own) continue;
      if (state < number) return;
      gradient -= std::exp(arriving.read<double>({kBackward, n, time, state}) +
                           leaving(kForward, n, time, state) - likelihood);
    }
    out.write({time, n, own}, gradient * grad_loss.read<double>({n}));
  }
};

}  // namespace

void run(const Machine& machine, const Ctc& ctc, Operands operands) {
  const Temporary memory(machine, Lattices::shape_of(operands, 1), DType::kF64);
  const Lattices lattices(operands, ctc.blank, memory.operand());
  walk(machine, lattices);
  const Tensor<1> losses(operands[Ctc::kLoss]);
  const Tensor<3> alphas(operands[Ctc::kLogAlphas]);
  for_each_item(machine, losses.shape[0], StoreLosses{lattices, losses});
  for_each_in(machine, alphas.shape, StoreAlphas{lattices, alphas});
}

void run(const Machine& machine, const CtcGradient& gradient, Operands operands) {
  if (operands[CtcGradient::kOut].count() == 0) return;
  const Temporary memory(machine, Lattices::shape_of(operands, 2), DType::kF64);
  const Lattices lattices(operands, gradient.blank, memory.operand());
  walk(machine, lattices);
  const Tensor<3> out(operands[CtcGradient::kOut]);
  for (const bool goes_by_states : {false, true}) {
    for_each_in<3>(
        machine,
        {out.shape[0], out.shape[1], goes_by_states ? lattices.arriving.shape[3] : out.shape[2]},
        StoreGradient{lattices, out, Tensor<1>(operands[CtcGradient::kGradLoss]),
                      gradient.zeroes_infinite, goes_by_states});
  }
}

}  // namespace foothill::cuda
