// Distinct slices, whose number decides the size of any one dimension of the output.
#include "bindings/aclop/types.h"
#include "planned.h"

namespace foothill::aclop {

using namespace ops;
using namespace ops::planned;

void unique_consecutive(Call& call) {
  const Tensor self = call.input(0).tensor();
  const Value axis = call.attribute("axis");
  constexpr int64_t kFlat = 1000;
  const int64_t dim = axis.exists() ? axis.integer() : kFlat;
  DynamicTensor out = call.output(0).dynamic(dim == kFlat ? 0 : wrap_dim(dim, self));
  const Tensor inverse = call.output(1).tensor();
  DynamicTensor counts = call.output(2).dynamic();
  of_UniqueConsecutive(call.builder(), self, call.attribute("return_idx", 0).flag(),
                       call.attribute("return_counts", 0).flag(), dim, out, inverse, counts);
}

// Outputs 1 and 3 both get each slice's position in the result.
void unique_slices(Call& call) {
  const Tensor self = call.input(0).tensor();
  const int64_t dim = call.input(1).integer();
  ignore(call, call.attribute("return_inverse"));
  DynamicTensor out = call.output(0).dynamic(wrap_dim(dim, self));
  const Tensor positions = call.output(1).tensor();
  DynamicTensor counts = call.output(2).dynamic();
  of_UniqueDim(call.builder(), self, call.attribute("sorted", 1).flag(), true, dim, out, positions,
               counts);
  const Value inverse = call.output(3);
  if (!inverse.exists()) return;
  require_like(inverse.tensor(), positions);
  call.builder().store(inverse.tensor(), read_back(positions));
}

}  // namespace foothill::aclop
