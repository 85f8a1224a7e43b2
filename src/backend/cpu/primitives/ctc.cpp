// Each sequence has a lattice of times and states: its labels, with a blank before, between and
// after them. All its numbers are logarithms of probabilities.
#include <algorithm>
#include <cmath>
#include <vector>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/map.h"
#include "math/lanes.h"

namespace foothill::cpu {
namespace {

constexpr double kImpossible = -math::kInfinity<double>;

// A path moves by at most this many states, so a row has as many impossible ones at each end.
constexpr int64_t kMargin = 2;

enum Direction : int8_t { kForward = 1, kBackward = -1 };

int64_t integer_of(const Operand& operand, int64_t row, int64_t column = 0) {
  return *reinterpret_cast<const int64_t*>(
      operand.at(row * operand.stride(0) + (column > 0 ? column * operand.stride(1) : 0)));
}

// One sequence of an operand [T, N, C].
Block times_of(const Operand& operand, int64_t sequence) {
  return {operand.at(sequence * operand.stride(1)), operand.dtype, operand.stride(0),
          operand.stride(2)};
}

template <class T>
void add_emissions(double* to, const double* arriving, const Block& row,
                   std::span<const int64_t> classes) {
  const auto* log_probs = reinterpret_cast<const T*>(row.data);
  for (size_t s = 0; s < classes.size(); ++s) {
    to[s] = arriving[s] + cast<double>(log_probs[classes[s] * row.column_stride]);
  }
}

class Lattice {
 public:
  // Ctc and its gradient have these roles in common.
  Lattice(const Kernels& kernels, Operands operands, int64_t blank, int64_t sequence)
      : kernels_(kernels),
        log_probs_(times_of(operands[Ctc::kLogProbs], sequence)),
        times_(integer_of(operands[Ctc::kInputLengths], sequence)),
        states_(2 * integer_of(operands[Ctc::kLabelLengths], sequence) + 1),
        classes_(states_ + 2 * kMargin, blank),
        leaving_(states_ + 2 * kMargin),
        arriving_(states_) {
    // A back end that reports a bad label later still gets here.
    const int64_t last_class = operands[Ctc::kLogProbs].shape()[2] - 1;
    for (int64_t i = 0; i < states_ / 2; ++i) {
      classes_[kMargin + 2 * i + 1] =
          std::clamp<int64_t>(integer_of(operands[Ctc::kLabels], sequence, i), 0, last_class);
    }
  }

  int64_t times() const { return times_; }
  int64_t states() const { return states_; }
  std::span<const int64_t> classes() const { return std::span(classes_).subspan(kMargin, states_); }

  // Calls visit(time, the paths that arrive in each state, and those after its emission).
  void walk(Direction direction, FunctionRef<void(int64_t, double*, double*)> visit) {
    double* leaving = &leaving_[kMargin];
    const int64_t* own = &classes_[kMargin];
    std::ranges::fill(leaving_, kImpossible);
    leaving[direction == kForward ? 0 : states_ - 1] = 0;
    for (int64_t done = 0; done < times_; ++done) {
      const int64_t time = direction == kForward ? done : times_ - 1 - done;
      // Only a blank between different labels can be skipped.
      for (int64_t s = 0; s < states_; ++s) {
        arriving_[s] = own[s] != own[s - 2 * direction] ? leaving[s - 2 * direction] : kImpossible;
      }
      apply(Formula::kMergedPaths, arriving_.data(),
            {leaving, leaving - direction, arriving_.data()}, states_);
      visit_element_type(log_probs_.dtype, [&]<class T>(std::type_identity<T>) {
        if constexpr (kFloats.contains(kDTypeOf<T>)) {
          add_emissions<T>(leaving, arriving_.data(), log_probs_.at(time, 0), classes());
        }
      });
      visit(time, arriving_.data(), leaving);
    }
  }

  // After the forward walk. A path ends in the last label, or in the blank after it.
  double log_likelihood() const {
    const double* last = &leaving_[kMargin + states_ - 1];
    double total = 0;
    apply(Formula::kMergedPaths, &total, {last, last - 1, last + 1}, 1);
    return total;
  }

  void apply(Formula formula, double* out, std::array<const void*, 3> in, int64_t count) const {
    const std::array<Scalar, 3> no_parameters{};
    kernels_.map->kernel(formula, DType::kF64)(out, in.data(), no_parameters.data(), count,
                                               Pass::kCached, 0);
  }

 private:
  const Kernels& kernels_;
  Block log_probs_;
  int64_t times_;
  int64_t states_;
  std::vector<int64_t> classes_;  // This and the next have margins.
  std::vector<double> leaving_;
  std::vector<double> arriving_;
};

void fill_block(const Kernels& kernels, const Block& out, BlockShape shape, double value) {
  if (shape.count() > 0)
    copy_block(kernels, out, {dense_block(&value).data, DType::kF64, 0, 0}, shape);
}

void find_loss(const Kernels& kernels, const Ctc& ctc, Operands operands, int64_t sequence) {
  Lattice lattice(kernels, operands, ctc.blank, sequence);
  const Operand& all = operands[Ctc::kLogAlphas];
  const Block alphas{all.at(sequence * all.stride(0)), all.dtype, all.stride(1), all.stride(2)};
  const int64_t room = all.shape()[2];
  lattice.walk(kForward, [&](int64_t time, double* /*arriving*/, double* leaving) {
    copy_block(kernels, alphas.at(time, 0), dense_block(leaving), {1, lattice.states()});
  });
  fill_block(kernels, alphas.at(0, lattice.states()), {lattice.times(), room - lattice.states()},
             kImpossible);
  fill_block(kernels, alphas.at(lattice.times(), 0), {all.shape()[1] - lattice.times(), room},
             kImpossible);
  const Operand& losses = operands[Ctc::kLoss];
  fill_block(kernels, {losses.at(sequence * losses.stride(0)), losses.dtype, 0, 1}, {1, 1},
             -lattice.log_likelihood());
}

void find_gradient(const Kernels& kernels, const CtcGradient& ctc, Operands operands,
                   int64_t sequence) {
  Lattice lattice(kernels, operands, ctc.blank, sequence);
  const int64_t states = lattice.states();
  const Dims& shape = operands[CtcGradient::kOut].shape();
  const int64_t classes = shape[2];
  const Block out = times_of(operands[CtcGradient::kOut], sequence);
  const Block log_probs = times_of(operands[CtcGradient::kLogProbs], sequence);
  fill_block(kernels, out.at(lattice.times(), 0), {shape[0] - lattice.times(), classes}, 0);

  const Scratch memory((lattice.times() * states + classes) * size_of(DType::kF64));
  double* grad_row = memory.as<double>();
  double* alphas = grad_row + classes;
  lattice.walk(kForward, [&](int64_t time, double* /*arriving*/, double* leaving) {
    std::copy_n(leaving, states, alphas + time * states);
  });
  const double likelihood = lattice.log_likelihood();
  if (likelihood == kImpossible) {
    return fill_block(kernels, out, {lattice.times(), classes},
                      ctc.zeroes_infinite ? 0 : math::kNaN<double>);
  }

  const Operand& grad_loss = operands[CtcGradient::kGradLoss];
  const auto factor =
      Scalar(grad_loss.dtype, grad_loss.at(sequence * grad_loss.stride(0))).as<double>();
  lattice.walk(kBackward, [&](int64_t time, double* visits, double* /*leaving*/) {
    for (int64_t s = 0; s < states; ++s)
      visits[s] = visits[s] + alphas[time * states + s] - likelihood;
    lattice.apply(Formula::kExp, visits, {visits}, states);
    copy_block(kernels, dense_block(grad_row), log_probs.at(time, 0), {1, classes});
    lattice.apply(Formula::kExp, grad_row, {grad_row}, classes);
    for (int64_t s = 0; s < states; ++s) grad_row[lattice.classes()[s]] -= visits[s];
#pragma omp simd
    for (int64_t c = 0; c < classes; ++c) grad_row[c] *= factor;
    copy_block(kernels, out.at(time, 0), dense_block(grad_row), {1, classes});
  });
}

void for_each_sequence(const Machine& machine, Operands operands, FunctionRef<void(int64_t)> work) {
  const Dims& shape = operands[Ctc::kLogProbs].shape();
  const int64_t cells = shape[0] * (2 * operands[Ctc::kLabels].shape()[1] + 1);
  machine.pool.parallel_for(shape[1], grain_for(cells), [&](int64_t begin, int64_t end) {
    for (int64_t sequence = begin; sequence < end; ++sequence) work(sequence);
  });
}

}  // namespace

Outcome run(const Machine& machine, const Ctc& ctc, Operands operands) {
  for_each_sequence(machine, operands,
                    [&](int64_t sequence) { find_loss(machine.kernels, ctc, operands, sequence); });
  return Outcome::kDone;
}

Outcome run(const Machine& machine, const CtcGradient& gradient, Operands operands) {
  if (operands[CtcGradient::kOut].count() == 0) return Outcome::kDone;
  for_each_sequence(machine, operands, [&](int64_t sequence) {
    find_gradient(machine.kernels, gradient, operands, sequence);
  });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
