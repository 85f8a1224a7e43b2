// Dropout with a byte of mask for each element.
#include "bindings/aclop/types.h"
#include "planned.h"

namespace foothill::aclop {

using namespace ops;
using namespace ops::planned;

namespace {

// out = x * factor / keep where the mask's byte is not 0, and elsewhere 0. The mask may be longer.
void add_dropout(Call& call, const View& out, const View& x, const Value& mask, const Value& keep,
                 double factor = 1) {
  const Tensor bytes = flat(mask).tensor();
  require_dtype(bytes, {DType::kU8, DType::kBool});
  if (bytes.count() < x.count()) {
    refuse("{} has {} bytes; it must have one for each of {} elements", bytes.name, bytes.count(),
           x.count());
  }
  const double chance = keep.real();
  if (!(chance >= 0 && chance <= 1)) refuse("{} is {}; it must be in [0, 1]", keep.name(), chance);
  const PlanBuilder builder = call.builder().in(computed(x.dtype));
  const View is_kept = builder.reshape(sliced(bytes, 0, 0, x.count()), x.shape());
  builder.store(out, Formula::kMulScaled, {x, is_kept}, {chance == 0 ? 0 : factor / chance});
}

Tensor floats_like(const Value& value, const Tensor& model) {
  Tensor tensor = value.tensor();
  require_dtype(model, kFloats);
  require_like(tensor, model);
  return tensor;
}

}  // namespace

void apply_byte_mask(Call& call) {
  const Tensor x = call.input(0).tensor();
  add_dropout(call, floats_like(call.output(0), x), x, call.input(1), call.input(2));
}

// Output 0 is softmax(input 0 + alpha * input 1), and output 1 that after dropout.
void softmax_dropout(Call& call) {
  const Tensor x = call.input(0).tensor();
  const Tensor other = floats_like(call.input(1), x);
  const Tensor softmax = floats_like(call.output(0), x);
  const PlanBuilder builder = call.builder();
  const Tensor sum = with_view(x, builder.empty(x.dtype, x.shape()));
  of_Add(builder, x, other, call.attribute("alpha").scalar(), sum);
  of_Softmax(builder, sum, call.attribute("axis").integer(), softmax);
  add_dropout(call, floats_like(call.output(1), x), read_back(softmax), call.input(2),
              call.attribute("input_keep_prob"));
}

// The gradient of that type's input 1.
void softmax_dropout_gradient(Call& call) {
  const Tensor gradient = call.input(0).tensor();
  const Tensor softmax = floats_like(call.input(2), gradient);
  const Tensor kept = with_view(gradient, call.builder().empty(gradient.dtype, gradient.shape()));
  add_dropout(call, kept, gradient, call.input(1), call.attribute("input_keep_prob"),
              call.attribute("alpha").real());
  of_SoftmaxBackward(call.builder(), kept, softmax, call.attribute("axes").integer(),
                     floats_like(call.output(0), gradient));
}

}  // namespace foothill::aclop
