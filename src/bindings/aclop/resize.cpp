// Linear and cubic resizing with ONNX's attributes.
#include <algorithm>

#include "bindings/aclop/types.h"
#include "ops/windows/planners.h"

namespace foothill::aclop {

using namespace ops;

namespace {

UpsampleOptions options_of(Call& call) {
  const bool is_cubic = choice(call.attribute("mode"), {"linear", "cubic"}).flag();
  UpsampleOptions options{is_cubic ? UpsampleMode::kCubic : UpsampleMode::kLinear,
                          is_cubic ? size_t{2} : size_t{1}};
  options.aligns_corners = choice(call.attribute("coordinate_transformation_mode", "half_pixel"),
                                  {"half_pixel", "align_corners"})
                               .flag();
  const std::vector<float> scales = call.attribute("scales").floats();
  if (scales.size() != options.rank) refuse("scales must have {} numbers", options.rank);
  std::ranges::copy(scales, options.scales.begin());
  expect(call, call.attribute("cubic_coeff_a"), -0.75);
  expect(call, call.attribute("exclude_outside"), 0);
  // These concern only other modes.
  ignore(call, call.attribute("roi"), call.attribute("extrapolation_value"),
         call.attribute("nearest_mode"));
  return options;
}

// Lines may be given as images of one row.
Tensor resized(const Value& tensor, const UpsampleOptions& options) {
  const Dims sizes = tensor.shape();
  const bool is_row = options.rank == 1 && sizes.size() == 4;
  Tensor result = (is_row ? shaped(tensor, Dims{sizes[0], sizes[1], sizes[3]}) : tensor).tensor();
  require_rank(result, options.rank + 2);
  return result;
}

}  // namespace

void resize(Call& call) {
  const UpsampleOptions options = options_of(call);
  const Tensor self = resized(call.input(0), options);
  plan_upsample(call.builder(), options, self, call.attribute("sizes").integers(),
                resized(call.output(0), options));
}

// In the format HWNC, the output's elements have that order too, whatever its description says.
void resize_gradient(Call& call) {
  const UpsampleOptions options = options_of(call);
  Tensor gradient = resized(call.input(0), options);
  Tensor out = resized(call.output(0), options);
  if (choice(call.attribute("data_format", "NCHW"), {"NCHW", "HWNC"}).flag()) {
    require_rank(out, 4);
    const Dims swap{2, 3, 0, 1};
    gradient = with_view(gradient, permuted(gradient, swap));
    const Tensor stored = shaped(call.output(0), permuted(out, swap).shape()).tensor();
    out = with_view(stored, permuted(stored, swap));
  }
  plan_upsample_backward(call.builder(), options, gradient, spatial(gradient.shape()).integers(),
                         call.attribute("original_size").integers(), out);
}

}  // namespace foothill::aclop
