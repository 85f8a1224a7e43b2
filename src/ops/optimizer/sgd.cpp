// One step of stochastic gradient descent with momentum.
#include "ops/elementwise/foreach.h"
#include "ops/optimizer/planners.h"

namespace foothill::ops {

void plan_sgd(PlanBuilder builder, const SgdOptions& options, const Tensors& params,
              const Tensors& grads, const MaybeTensors& buffers, const MaybeTensor& grad_scale) {
  using enum Formula;
  const bool has_momentum = buffers && !buffers->empty();
  if (grads.size() != params.size()) {
    refuse("gradsRef has length {}; it must be that of paramsRef, {}", grads.size(), params.size());
  }
  if (has_momentum) require_list_length(*buffers, params.size());
  if (!has_momentum && options.momentum != 0 && !params.empty()) {
    refuse("momentum is {}, so momentumBuffersRefOptional must have a tensor for each parameter",
           options.momentum);
  }
  if (grad_scale && grad_scale->count() != 1) {
    refuse("{} has shape {}; it must have one element", grad_scale->name,
           to_string(grad_scale->shape()));
  }
  for (size_t i = 0; i < params.size(); ++i) {
    require_like(grads[i], params[i]);
    if (has_momentum) require_like((*buffers)[i], params[i]);
    builder.in(computed(params[i].dtype)).fuse([&](Fusion& fusion) {
      const auto param = fusion.load(params[i]);
      auto step = fusion.load(grads[i]);
      if (grad_scale) {
        step = fusion.map(kDiv, {step, fusion.load(squeezed(*grad_scale))});
        fusion.store(grads[i], step);
      }
      if (options.maximize) step = fusion.map(kNeg, {step});
      if (options.weight_decay != 0) {
        step = fusion.map(kAddScaled, {step, param}, {options.weight_decay});
      }
      if (has_momentum && options.momentum != 0) {
        const Tensor& buffer = (*buffers)[i];
        // A first step's buffer is not initialised. The product gives the copy a formula.
        const auto velocity = options.is_first_step
                                  ? fusion.map(kMul, {step, fusion.load(constant(1.0F))})
                                  : fusion.map(kWeightedSum, {fusion.load(buffer), step},
                                               {options.momentum, 1 - options.dampening});
        fusion.store(buffer, velocity);
        step = options.nesterov ? fusion.map(kAddScaled, {step, velocity}, {options.momentum})
                                : velocity;
      }
      fusion.store(params[i], fusion.map(kAddScaled, {param, step}, {-options.lr}));
    });
  }
}

}  // namespace foothill::ops
