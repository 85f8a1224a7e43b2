#include "plan/primitives/sequences.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

namespace {

double attention_products(const View& query, const View& output, double keys) {
  return (count_of(query) + count_of(output)) * keys / kProductsPerElement;
}

double lattice_cost(const Step& step) {
  return one_pass(step) +
         extent(step[Ctc::kLogProbs], 0) * (2 * count_of(step[Ctc::kLabels]) + 1) * kSlowElement;
}

}  // namespace

bool Attention::reads_only_part(const Step& step, size_t role) {
  return role == kQuery
             ? step.has(kQueryLengths)
             : (role == kKey || role == kValue) && (step.has(kKeyLengths) || step.has(kBlockTable));
}

double Attention::cost(const Step& step) const {
  const double pages = step.has(kBlockTable) ? last_extent(step[kBlockTable]) : 1;
  return with_products(step, 0) +
         attention_products(step[kQuery], step.output, pages * extent(step[kKey], 2));
}

double AttentionGradient::cost(const Step& step) const {
  return with_products(step, 0) +
         3 * attention_products(step[kQuery], step[kOutput], extent(step[kKey], 2));
}

double Ctc::cost(const Step& step) const { return lattice_cost(step); }

double CtcGradient::cost(const Step& step) const { return 2 * lattice_cost(step); }

}  // namespace foothill
