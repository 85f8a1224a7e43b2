// Connectionist temporal classification.
#include <algorithm>

#include "ops/common/indices.h"
#include "ops/loss/planners.h"

namespace foothill::ops {
namespace {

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

// The operands that Ctc and its gradient share, which the constructor checks.
struct Sequences {
  Sequences(PlanBuilder builder, const Tensor& given_log_probs, const Tensor& targets,
            const Dims& given_input_lengths, const Dims& target_lengths, int64_t blank) {
    require_rank(given_log_probs, 2, 3);
    require_rank(targets, 1, 2);
    log_probs = with_batch(given_log_probs);
    const Dims& shape = log_probs.shape();
    if (blank < 0 || blank >= shape[2]) {
      refuse("blank is {}; it must be one of the {} classes of logProbs", blank, shape[2]);
    }
    check_lengths("inputLengths", given_input_lengths, shape[1], shape[0]);
    const int64_t room = targets.shape().back();
    const int64_t longest = check_lengths("targetLengths", target_lengths, shape[1], room);
    if (targets.rank() == 2) require_shape(targets, {shape[1], room}, "a row for each sequence");
    states = 2 * longest + 1;
    checked_count({shape[0], shape[1], states}, "targetLengths");
    input_lengths = builder.literal({given_input_lengths.begin(), given_input_lengths.end()});
    label_lengths = builder.literal({target_lengths.begin(), target_lengths.end()});

    const Dims padded{shape[1], longest};
    const View places = broadcast(builder.arange({longest}), padded);
    const View is_used =
        builder.map({Formula::kLt, DType::kI64}, places, unsqueezed(label_lengths, 1));
    const View rows = targets.rank() == 2 ? sliced(targets, 1, 0, longest)
                                          : add_rows(builder, targets, target_lengths, places);
    labels = builder.map({Formula::kWhere, DType::kI64}, is_used, rows, filled(blank, {}));
    add_index_check(builder, labels, shape[2]);
  }

  // A row from each sequence's start in targets that follow each other.
  static View add_rows(PlanBuilder builder, const Tensor& targets, const Dims& lengths,
                       const View& places) {
    std::vector<int64_t> starts;
    int64_t total = 0;
    for (const int64_t length : lengths) {
      starts.push_back(std::exchange(total, total + length));
      if (total > targets.count()) {
        refuse("targetLengths add up to more than targets' {}", targets.count());
      }
    }
    const View positions = builder.map({Formula::kAdd, DType::kI64}, places,
                                       unsqueezed(builder.literal(std::move(starts)), 1));
    return builder.add_temporary(
        Gather{}, targets.dtype, places.shape(), targets,
        builder.map({Formula::kClampMax, DType::kI64, {Scalar::of(total - 1)}}, positions));
  }

  View per_sequence(const Tensor& tensor) const {
    return reshaped_output(tensor, input_lengths.shape(), "an element for each sequence");
  }

  void check_alphas(const Tensor& alphas) const {
    require_rank(alphas, 3);
    const Dims& shape = log_probs.shape();
    require_shape(alphas, {shape[1], shape[0], std::max(states, alphas.shape()[2])},
                  "each sequence's times, and room for the longest's states");
  }

  View log_probs;
  View labels;
  View input_lengths;
  View label_lengths;
  int64_t states;  // The longest sequence's labels, with a blank before, between and after them.
};

}  // namespace

// As in PyTorch, zeroInfinity matters only to the gradient.
void plan_ctc_loss(PlanBuilder builder, const Tensor& log_probs, const Tensor& targets,
                   const Dims& input_lengths, const Dims& target_lengths, int64_t blank,
                   bool /*zero_infinity*/, const Tensor& loss_out, const Tensor& alpha_out) {
  const Sequences given(builder, log_probs, targets, input_lengths, target_lengths, blank);
  const View losses = given.per_sequence(loss_out);
  given.check_alphas(alpha_out);
  builder
      .add(Ctc{blank}, losses, given.log_probs, given.labels, given.input_lengths,
           given.label_lengths)
      .set(Ctc::kLogAlphas, alpha_out);
}

// The alphas are recomputed in f64, since the caller's have been rounded.
void plan_ctc_loss_backward(PlanBuilder builder, const Tensor& grad_output, const Tensor& log_probs,
                            const Tensor& targets, const Dims& input_lengths,
                            const Dims& target_lengths, const Tensor& losses, const Tensor& alphas,
                            int64_t blank, bool zero_infinity, const Tensor& out) {
  const Sequences given(builder, log_probs, targets, input_lengths, target_lengths, blank);
  const View gradient = given.per_sequence(grad_output);
  given.per_sequence(losses);
  given.check_alphas(alphas);
  require_same_shape(out, log_probs);
  builder.add(CtcGradient{blank, zero_infinity}, with_batch(out), given.log_probs, given.labels,
              given.input_lengths, given.label_lengths, gradient);
}

}  // namespace foothill::ops
