#include "plan/primitives/linalg.h"

#include "plan/primitives/costs.h"

namespace foothill {

using namespace costs;

namespace {

double factorization(const View& matrices) {
  const double side = std::min(last_extent(matrices), extent(matrices, matrices.rank() - 2));
  return count_of(matrices) * (kSlowElement + side / kSlowElement);
}

}  // namespace

double Svd::cost(const Step& step) const { return kSlowElement * factorization(step[kSource]); }

double Qr::cost(const Step& step) const {
  return factorization(step[kSource]) + (step.has(kQ) ? factorization(step[kQ]) : 0);
}

double Cholesky::cost(const Step& step) const { return factorization(step[kSource]); }

double Inverse::cost(const Step& step) const { return factorization(step[kSource]); }

double LogDeterminant::cost(const Step& step) const { return factorization(step[kSource]); }

double Fft::cost(const Step& step) const { return kSlowElement * kSlowElement * one_pass(step); }

}  // namespace foothill
