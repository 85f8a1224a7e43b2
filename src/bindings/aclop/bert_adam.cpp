// BERT's Adam, which clips the gradient by a global norm and has no bias correction.
#include "bindings/aclop/tape.h"
#include "bindings/aclop/types.h"

namespace foothill::aclop {

using namespace ops;

void bert_adam(Call& call) {
  enum Input : uint8_t {
    kLr = 3,
    kBeta1,
    kBeta2,
    kEpsilon,
    kGradient,
    kLargestNorm,
    kNorm,
    kWeightDecay,
    kStepSize
  };
  const bool has_step_size =
      choice(call.attribute("adam_mode", "adam"), {"adam", "mbart_adam"}).flag();
  const auto state = [&](size_t i) { return updated(call.input(i), call.output(i)).tensor(); };
  const std::array states{state(0), state(1), state(2)};
  const Tensor gradient = call.input(kGradient).tensor();
  require_dtype(gradient, kFloats);
  for (const Tensor& each : states) require_floats(each, gradient.shape(), "the gradient's shape");
  const auto single = [&](size_t i) {
    Tensor tensor = shaped(call.input(i), Dims()).tensor();
    require_dtype(tensor, kFloats);
    return tensor;
  };
  ignore(call, call.input(kStepSize));
  const PlanBuilder builder = call.builder().in(computed(states[0].dtype));
  builder.fuse([&](Fusion& fusion) {
    Tape tape(builder, fusion);
    const auto number = [&](size_t i) { return tape.load(single(i)); };
    const Term one = tape.number(1);
    // A largest norm that is not positive switches clipping off.
    const Term largest = number(kLargestNorm);
    const Term excess = tape.select(tape.map(Formula::kGt, largest, tape.number(0)),
                                    larger(number(kNorm) / largest, one), one);
    const Term g = tape.load(gradient) / excess;
    const Term beta1 = number(kBeta1);
    const Term beta2 = number(kBeta2);
    const Term m = beta1 * tape.load(states[1]) + (one - beta1) * g;
    const Term v = beta2 * tape.load(states[2]) + (one - beta2) * g * g;
    const Term direction = m / (tape.map(Formula::kSqrt, v) + number(kEpsilon));
    const Term variable = tape.load(states[0]);
    tape.store(states[0], variable - number(has_step_size ? kStepSize : kLr) * direction -
                              number(kLr) * number(kWeightDecay) * variable);
    tape.store(states[1], m);
    tape.store(states[2], v);
  });
}

}  // namespace foothill::aclop
