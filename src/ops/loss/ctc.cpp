// Connectionist temporal classification (Graves, Fernandez, Gomez and Schmidhuber, 2006).
//
// A sequence's states are its labels, with a blank before, between and after them. From one time to
// the next, a path stays, moves on by one state, or skips a blank between labels that differ.
#include <cmath>
#include <limits>

#include "math/formula_list.h"
#include "ops/common/assembly.h"
#include "ops/loss/planners.h"
#include "ops/loss/reduction.h"

namespace foothill::ops {
namespace {

// The plan is unrolled over time steps, so their number is limited.
constexpr int64_t kMaxTimes = 1 << 16;
// The states on either side that no path reaches, so that every move has a source.
constexpr int64_t kMargin = 2;
constexpr double kImpossible = -std::numeric_limits<double>::infinity();

enum class Direction : int8_t { kForward = 1, kBackward = -1 };

struct Sequences {
  const Tensor& log_probs;
  const Tensor& targets;
  const Dims& input_lengths;
  const Dims& target_lengths;
  int64_t blank;
};

Map in_f64(Formula formula, double parameter = 0) {
  return {formula, DType::kF64, {Scalar::of(parameter)}};
}

template <class T>
void add_fill(Plan& plan, const View& out, T value) {
  plan.add(Copy{}, out, constant(value, out.shape()));
}

View with_batch(const View& view) { return view.rank() == 2 ? unsqueezed(view, 1) : view; }

// Returns the largest length.
int64_t check_lengths(const char* name, const Dims& lengths, int64_t batch, int64_t limit) {
  if (std::ssize(lengths) != batch) {
    refuse("{} has {} entries; it must have one for each of the {} sequences", name, lengths.size(),
           batch);
  }
  int64_t longest = 0;
  for (const int64_t length : lengths) {
    if (length < 0 || length > limit) {
      refuse("{} has the entry {}; each must be in [0, {}]", name, length, limit);
    }
    longest = std::max(longest, length);
  }
  return longest;
}

// Returns the shape of the lattice: times, sequences and states.
Dims check(const Sequences& given) {
  require_dtype(given.log_probs, kFloats);
  require_dtype(given.targets, kIndexTypes);
  require_rank(given.log_probs, 2, 3);
  require_rank(given.targets, 1, 2);
  const Dims shape = with_batch(given.log_probs).shape();
  if (given.blank < 0 || given.blank >= shape[2]) {
    refuse("blank is {}; it must be one of the {} classes of logProbs", given.blank, shape[2]);
  }
  check_lengths("inputLengths", given.input_lengths, shape[1], shape[0]);
  int64_t room = given.targets.shape().back();
  const int64_t longest = check_lengths("targetLengths", given.target_lengths, shape[1], room);
  if (given.targets.rank() == 2) {
    require_shape(given.targets, {shape[1], room}, "a row for each sequence");
  } else {
    for (const int64_t length : given.target_lengths) room = std::max<int64_t>(room - length, -1);
    if (room < 0) refuse("targetLengths add up to more than targets' {}", given.targets.count());
  }
  const int64_t states = 2 * longest + 1;
  if (shape[0] > kMaxTimes ||
      states + 2 * kMargin > kMaxSpanBytes / (shape[0] + 1) / std::max<int64_t>(shape[1], 1)) {
    refuse("logProbs has shape {}, with {} states; at most {} times and {} in all are accepted",
           to_string(given.log_probs.shape()), states, kMaxTimes, kMaxSpanBytes);
  }
  return {shape[0], shape[1], states};
}

// Logarithms of probabilities, in f64, for each time, sequence and state.
class Lattice {
 public:
  struct Paths {
    View arriving;  // Without the state's own emission.
    View leaving;   // With it. It has the margins, and one more time, for where paths start.
  };

  Lattice(Plan& plan, const Sequences& given) : plan_(plan), given_(given), shape_(check(given)) {
    add_classes();
    add_emissions();
  }

  const Dims& shape() const { return shape_; }
  View classes() const { return broadcast(states_of(classes_), shape_); }
  const View& is_past_end() const { return is_past_end_; }
  View alphas(const Paths& forward) const {
    return sliced(states_of(forward.leaving), 0, 1, times());
  }

  Paths add_paths(Direction direction) {
    const bool is_forward = direction == Direction::kForward;
    const auto move = static_cast<int64_t>(direction);
    Paths paths{plan_.temporary(DType::kF64, shape_),
                plan_.temporary(DType::kF64, {times() + 1, batch(), states() + 2 * kMargin})};
    const auto leaving = [&](int64_t time, int64_t shift = 0) {
      return states_of(sliced(paths.leaving, 0, time, 1), shift);
    };
    const auto add_starts = [&](int64_t time) {
      if (is_forward && time == 0) add_fill(plan_, sliced(leaving(0), 2, 0, 1), 0.0);
      for (int64_t n = 0; !is_forward && n < batch(); ++n) {
        if (given_.input_lengths[n] != time) continue;
        add_fill(plan_, sliced(sliced(leaving(time), 1, n, 1), 2, last_state(n), 1), 0.0);
      }
    };
    const View cannot_skip = plan_.temporary(DType::kF64, {1, batch(), states()});
    plan_.add(Map{Formula::kEq, DType::kI64}, cannot_skip, states_of(classes_),
              states_of(classes_, -2 * move));
    add_fill(plan_, paths.leaving, kImpossible);
    for (int64_t done = 0; done < times(); ++done) {
      const int64_t from = is_forward ? done : times() - done;
      const int64_t time = std::min(from, from + move);
      const View arriving = sliced(paths.arriving, 0, time, 1);
      add_starts(from);
      plan_.add(in_f64(Formula::kMaskedFill, kImpossible), arriving, leaving(from, -2 * move),
                cannot_skip);
      plan_.add(in_f64(Formula::kMergedPaths), arriving, leaving(from), leaving(from, -move),
                arriving);
      plan_.add(in_f64(Formula::kAdd), leaving(from + move), arriving,
                sliced(emissions_, 0, time, 1));
    }
    if (times() == 0) add_starts(0);
    return paths;
  }

  // A path ends in the last label, or in the blank after it.
  View add_log_likelihoods(const Paths& forward) {
    const Dims& strides = forward.leaving.layout.strides;
    const auto add_ends = [&](int64_t back) {
      const View positions = add_per_sequence([&](int64_t n) {
        return given_.input_lengths[n] * strides[0] + n * strides[1] + kMargin + last_state(n) -
               back;
      });
      View ends = plan_.temporary(DType::kF64, positions.shape());
      plan_.add(Gather{}, ends, forward.leaving, positions);
      return ends;
    };
    View total = add_ends(0);
    const View in_label = add_ends(1);
    plan_.add(in_f64(Formula::kMergedPaths), total, total, in_label,
              constant(kImpossible, total.shape()));
    return total;
  }

 private:
  int64_t times() const { return shape_[0]; }
  int64_t batch() const { return shape_[1]; }
  int64_t states() const { return shape_[2]; }
  int64_t last_state(int64_t n) const { return 2 * given_.target_lengths[n]; }

  View states_of(const View& with_margins, int64_t shift = 0) const {
    return sliced(with_margins, 2, kMargin + shift, states());
  }

  // Of shape [N, 1].
  template <class Function>
  View add_per_sequence(const Function& value_of) {
    std::vector<int64_t> values(batch());
    for (int64_t n = 0; n < batch(); ++n) values[n] = value_of(n);
    return unsqueezed(add_literal(plan_, std::move(values)), 1);
  }

  View add_multiples(const Dims& shape, int64_t step) {
    View multiples = plan_.temporary(DType::kI64, shape);
    plan_.add(Iota{Scalar::of(int64_t{0}), Scalar::of(step)}, multiples);
    return multiples;
  }

  // Where the positions in `shape` have reached each sequence's limit.
  View add_reached(const Dims& shape, const View& limits) {
    const Dims both{shape[0], batch(), shape[2]};
    const View positions = add_multiples(shape, 1);
    View reached = plan_.temporary(DType::kBool, both);
    plan_.add(Map{Formula::kGe, DType::kI64}, reached, broadcast(positions, both),
              broadcast(limits, both));
    return reached;
  }

  void add_classes() {
    const View labels = plan_.temporary(DType::kI64, {batch(), states() / 2});
    add_fill(plan_, labels, given_.blank);
    for (int64_t n = 0, start = 0; n < batch(); ++n) {
      const int64_t length = given_.target_lengths[n];
      const View own = given_.targets.rank() == 2
                           ? sliced(sliced(given_.targets, 0, n, 1), 1, 0, length)
                           : unsqueezed(sliced(given_.targets, 0, start, length), 0);
      plan_.add(Copy{}, sliced(sliced(labels, 0, n, 1), 1, 0, length), own);
      start += length;
    }
    // A label that is out of range faults in this gather.
    const View every_class = add_multiples({given_.log_probs.shape().back()}, 1);
    const View classes = plan_.temporary(DType::kI64, {batch(), states() + 2 * kMargin});
    add_fill(plan_, classes, given_.blank);
    plan_.add(Gather{}, sliced(classes, 1, kMargin + 1, states() / 2, 2), every_class, labels);
    classes_ = unsqueezed(classes, 0);
  }

  void add_emissions() {
    const View rows = add_multiples({times(), batch(), 1}, given_.log_probs.shape().back());
    const View positions = plan_.temporary(DType::kI64, shape_);
    plan_.add(Map{Formula::kAdd, DType::kI64}, positions, broadcast(rows, shape_), classes());
    const View gathered = plan_.temporary(given_.log_probs.dtype, shape_);
    plan_.add(Gather{}, gathered, given_.log_probs, positions);

    is_past_end_ = add_reached(
        {times(), 1, 1}, add_per_sequence([&](int64_t n) { return given_.input_lengths[n]; }));
    const View is_unused = add_reached(
        {1, 1, states()}, add_per_sequence([&](int64_t n) { return last_state(n) + 1; }));
    const Map forbid = in_f64(Formula::kMaskedFill, kImpossible);
    emissions_ = plan_.temporary(DType::kF64, shape_);
    plan_.add(forbid, emissions_, gathered, broadcast(is_past_end_, shape_));
    plan_.add(forbid, emissions_, emissions_, broadcast(is_unused, shape_));
  }

  Plan& plan_;
  Sequences given_;
  Dims shape_;
  View classes_;      // [1, N, states and margins]
  View is_past_end_;  // [T, N, 1]
  View emissions_;
};

View per_sequence(const Tensor& tensor, const Lattice& lattice) {
  require_dtype(tensor, kFloats);
  return reshaped_output(tensor, {lattice.shape()[1], 1}, "an element for each sequence");
}

void check_alphas(const Tensor& alphas, const Lattice& lattice) {
  require_dtype(alphas, kFloats);
  require_rank(alphas, 3);
  const Dims& shape = lattice.shape();
  require_shape(alphas, {shape[1], shape[0], std::max(shape[2], alphas.shape()[2])},
                "each sequence's times, and room for the longest's states");
}

}  // namespace

// As in PyTorch, zeroInfinity matters only to the gradient.
void plan_ctc_loss(Plan& plan, const Tensor& log_probs, const Tensor& targets,
                   const Dims& input_lengths, const Dims& target_lengths, int64_t blank,
                   bool /*zero_infinity*/, const Tensor& loss_out, const Tensor& alpha_out) {
  Lattice lattice(plan, {log_probs, targets, input_lengths, target_lengths, blank});
  const View losses = per_sequence(loss_out, lattice);
  check_alphas(alpha_out, lattice);
  const Lattice::Paths forward = lattice.add_paths(Direction::kForward);
  const View likelihoods = lattice.add_log_likelihoods(forward);
  plan.add(in_f64(Formula::kNeg), losses, likelihoods);
  const int64_t states = lattice.shape()[2];
  plan.add(Copy{}, sliced(alpha_out, 2, 0, states), transposed(lattice.alphas(forward), 0, 1));
  add_fill(plan, sliced(alpha_out, 2, states, alpha_out.shape()[2] - states), kImpossible);
}

// The alphas are recomputed in f64, since the caller's have been rounded.
void plan_ctc_loss_backward(Plan& plan, const Tensor& grad_output, const Tensor& log_probs,
                            const Tensor& targets, const Dims& input_lengths,
                            const Dims& target_lengths, const Tensor& losses, const Tensor& alphas,
                            int64_t blank, bool zero_infinity, const Tensor& out) {
  Lattice lattice(plan, {log_probs, targets, input_lengths, target_lengths, blank});
  const View gradient = per_sequence(grad_output, lattice);
  per_sequence(losses, lattice);
  check_alphas(alphas, lattice);
  require_same_shape(out, log_probs);
  const Lattice::Paths forward = lattice.add_paths(Direction::kForward);
  const View likelihoods = lattice.add_log_likelihoods(forward);

  const View visits = lattice.add_paths(Direction::kBackward).arriving;
  plan.add(in_f64(Formula::kAdd), visits, visits, lattice.alphas(forward));
  plan.add(in_f64(Formula::kSub), visits, visits, broadcast(likelihoods, visits.shape()));
  plan.add(in_f64(Formula::kExp), visits, visits);
  plan.add(in_f64(Formula::kNeg), visits, visits);

  const Dims shape = with_batch(out).shape();
  const View slopes = plan.temporary(DType::kF64, shape);
  plan.add(in_f64(Formula::kExp), slopes, with_batch(log_probs));
  plan.add(Scatter{2, math::Combine::kAdd}, slopes, slopes, lattice.classes(), visits);
  plan.add(in_f64(Formula::kMul), slopes, slopes, broadcast(gradient, shape));

  const View has_no_path = plan.temporary(DType::kBool, likelihoods.shape());
  plan.add(in_f64(Formula::kEq), has_no_path, likelihoods,
           constant(kImpossible, likelihoods.shape()));
  plan.add(in_f64(Formula::kMaskedFill, zero_infinity ? 0 : std::nan("")), slopes, slopes,
           broadcast(has_no_path, shape));
  plan.add(in_f64(Formula::kMaskedFill, 0), with_batch(out), slopes,
           broadcast(lattice.is_past_end(), shape));
}

}  // namespace foothill::ops
