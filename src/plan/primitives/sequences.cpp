#include "plan/primitives/sequences.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

namespace {

// The keys that a query reads, on average.
double keys_read(const AttentionForm& form, const View& query, double all_keys) {
  if (!form.sequences) return all_keys;
  double scores = 0;
  for (const AttentionForm::Sequence& each : *form.sequences) {
    scores += static_cast<double>(each.queries.size()) * static_cast<double>(each.keys.size());
  }
  return scores / std::max(extent(query, 0) * extent(query, 2), 1.0);
}

// Each key and value is streamed once for a few queries, or else multiplied at the full rate.
double attention_cost(const View& query, const View& output, double keys) {
  constexpr double kProductsPerStreamedElement = 8;
  const bool is_decoding = extent(query, 2) < kProductsPerElement;
  return (count_of(query) + count_of(output)) *
         (1 + keys / (is_decoding ? kProductsPerStreamedElement : kProductsPerElement));
}

double lattice_cost(const Step& step) {
  return one_pass(step) +
         extent(step[Ctc::kLogProbs], 0) * (2 * count_of(step[Ctc::kLabels]) + 1) * kSlowElement;
}

}  // namespace

bool AttentionForm::covers(Range Sequence::*rows, const Dims& shape) const {
  if (!sequences) return true;
  int64_t count = 0;
  for (const Sequence& each : *sequences) count += (each.*rows).size();
  return count == shape[0] * shape[2];
}

bool Attention::reads_only_part(const Step& step, size_t role) const {
  using Sequence = AttentionForm::Sequence;
  if (role == kQuery) return !form.covers(&Sequence::queries, step[kQuery].shape());
  if (role == kBias || role == kMask) return form.sequences != nullptr;
  return (role == kKey || role == kValue || role == kKeyTail) &&
         (step.has(kBlockTable) || !form.covers(&Sequence::keys, step[kKey].shape()));
}

double Attention::cost(const Step& step) const {
  const double pages = step.has(kBlockTable) ? last_extent(step[kBlockTable]) : 1;
  return attention_cost(step[kQuery], step.output,
                        keys_read(form, step[kQuery], pages * extent(step[kKey], 2)));
}

bool AttentionGradient::reads_only_part(const Step& step, size_t role) const {
  using Sequence = AttentionForm::Sequence;
  if (role == kBias || role == kMask || role == kDropout) return form.sequences != nullptr;
  return role == kKey || role == kValue ? !form.covers(&Sequence::keys, step[kKey].shape())
                                        : !form.covers(&Sequence::queries, step[kQuery].shape());
}

double AttentionGradient::cost(const Step& step) const {
  return 3 * attention_cost(step[kQuery], step[kOutput],
                            keys_read(form, step[kQuery], extent(step[kKey], 2)));
}

double Ctc::cost(const Step& step) const { return lattice_cost(step); }

double CtcGradient::cost(const Step& step) const { return 2 * lattice_cost(step); }

}  // namespace foothill
