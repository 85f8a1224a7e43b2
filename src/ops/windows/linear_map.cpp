#include "ops/windows/linear_map.h"

#include <numeric>

#include "ops/common/assembly.h"
#include "ops/windows/sliding.h"

namespace foothill::ops {
namespace {

void add_steps(Plan& plan, const Tensor& out, View source, size_t rank, MapBuilder build,
               bool is_transposed) {
  if (out.count() == 0) return;
  if (source.count() == 0)
    return add_copy(plan, out, View::of_constant(Scalar().to(out.dtype), out.shape()));

  // What shrinks goes first, so that no temporary is larger than both tensors. The last dimension,
  // which costs the most, then has its turn while the data are smallest.
  std::vector<Resample> passes;
  for (const bool shrinks : {true, false}) {
    for (size_t turn = 0; turn < rank; ++turn) {
      const size_t i = shrinks ? turn : rank - 1 - turn;
      const size_t dim = out.rank() - rank + i;
      const int64_t from = source.shape()[dim];
      const int64_t to = out.shape()[dim];
      if (shrinks != (to < from)) continue;
      LinearMap map(is_transposed ? to : from, is_transposed ? from : to, out);
      build(i, map);
      if (is_transposed) map.transpose();
      if (!map.is_identity()) passes.push_back({dim, map.taps()});
    }
  }
  if (passes.empty()) return add_copy(plan, out, source);
  for (const Resample& pass : passes) {
    View target = out;
    if (&pass != &passes.back())
      target =
          add_resized_temporary(plan, source, computed(out.dtype), pass.dim, out.shape()[pass.dim]);
    plan.add(pass, target, source);
    source = target;
  }
}

}  // namespace

LinearMap::LinearMap(int64_t inputs, int64_t outputs, const Tensor& blamed)
    : inputs_(inputs), outputs_(outputs), blamed_(&blamed) {
  require_room(std::max(inputs, outputs));
}

void LinearMap::require_room(int64_t count) const {
  if (count <= kLargestTable) return;
  refuse("{} has shape {}; a dimension must be computed from at most 2^27 terms", blamed_->name,
         to_string(blamed_->shape()));
}

void LinearMap::add(int64_t output, int64_t input, double weight) {
  if (weight == 0) return;
  require_room(std::ssize(terms_) + 1);
  terms_.push_back({static_cast<int32_t>(output), static_cast<int32_t>(input), weight});
}

void LinearMap::add_mean(int64_t output, Range inputs, int64_t divisor) {
  for (int64_t input = inputs.begin; input < inputs.end; ++input)
    add(output, input, 1 / static_cast<double>(divisor));
}

void LinearMap::transpose() {
  std::swap(inputs_, outputs_);
  for (Term& term : terms_) std::swap(term.input, term.output);
}

bool LinearMap::is_identity() const {
  if (inputs_ != outputs_ || std::ssize(terms_) != outputs_) return false;
  for (int64_t i = 0; i < outputs_; ++i) {
    if (terms_[i].output != i || terms_[i].input != i || terms_[i].weight != 1) return false;
  }
  return true;
}

std::shared_ptr<const Resample::Taps> LinearMap::taps() const {
  auto sorted = std::make_shared<Resample::Taps>();
  sorted->starts.resize(outputs_ + 1);
  for (const Term& term : terms_) ++sorted->starts[term.output + 1];
  std::partial_sum(sorted->starts.begin(), sorted->starts.end(), sorted->starts.begin());
  std::vector<int64_t> next = sorted->starts;
  sorted->taps.resize(terms_.size());
  for (const Term& term : terms_) sorted->taps[next[term.output]++] = {term.input, term.weight};
  return sorted;
}

void add_maps(Plan& plan, const Tensor& out, const View& source, size_t rank, MapBuilder build) {
  add_steps(plan, out, source, rank, build, false);
}

void add_transposed_maps(Plan& plan, const Tensor& out, const View& gradient, size_t rank,
                         MapBuilder build) {
  add_steps(plan, out, gradient, rank, build, true);
}

View add_resized_temporary(Plan& plan, const View& model, DType dtype, size_t dim, int64_t size) {
  Dims shape = model.shape();
  shape[dim] = size;
  int64_t bytes = size_of(dtype);
  for (const int64_t length : shape) bytes = size_product(bytes, length, "outputSize");
  return plan.temporary(dtype, shape);
}

}  // namespace foothill::ops
