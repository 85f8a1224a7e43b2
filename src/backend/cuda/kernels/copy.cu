#include "backend/cuda/kernels/elementwise.cuh"
#include "backend/cuda/kernels/primitives.h"

namespace foothill::cuda {
namespace {

struct Identity {
  template <class T>
  __device__ T operator()(T value) const {
    return value;
  }
};

}  // namespace

void copy_operand(const Machine& machine, const Operand& out, const Operand& in) {
  std::array operands{out, in};
  if (out.dtype == in.dtype) {
    if (out.data == in.data) return;
    operands[0].dtype = operands[1].dtype = moved_as(out.dtype);
  }
  visit_element_type(operands[0].dtype, [&]<class T>(std::type_identity<T>) {
    for_each_element<kMovedTypes.contains(kDTypeOf<T>), T, T>(machine, operands, Identity{});
  });
}

void run(const Machine& machine, const Copy& copy, Operands operands) {
  (copy.ordered ? copy_in_order : copy_operand)(machine, operands[Copy::kOut],
                                                operands[Copy::kSource]);
}

}  // namespace foothill::cuda
