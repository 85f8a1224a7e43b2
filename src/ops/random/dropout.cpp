// Makes and applies the masks that math/dropout_mask.h describes.
#include <cmath>

#include "math/dropout_mask.h"
#include "math/formula_list.h"
#include "ops/common/pieces.h"
#include "ops/random/planners.h"
#include "ops/random/seeding.h"

namespace foothill::ops {
namespace {

using math::kMaskPlanes;
using math::mask_bytes;

// out = source / keep_probability where the mask's bit is set, and else 0. All three are vectors.
void add_masking(PlanBuilder builder, const View& out, const View& source, const View& mask,
                 double keep_probability) {
  builder =
      builder.in(category(source.dtype) < Category::kFloat ? DType::kF64 : computed(source.dtype));
  for (int64_t bit = 0, done = 0; done < out.count(); ++bit, done += mask.count()) {
    const int64_t length = std::min(mask.count(), out.count() - done);
    builder.store(sliced(out, 0, done, length), Formula::kKeepIfBit,
                  {sliced(source, 0, done, length), sliced(mask, 0, 0, length)},
                  {0.5 / (1 << bit), 1 / keep_probability});
  }
}

// Returns the mask for `count` elements, in a temporary.
View add_mask(PlanBuilder builder, int64_t count, double drop_probability, const Seed& seed) {
  constexpr int64_t kLevels = 1 << 16;
  const int64_t bytes = mask_bytes(count);
  const View flags = builder.empty(DType::kU8, {kMaskPlanes * bytes});
  // Clamping to [0, 1] turns the lowest `dropped_levels` values into 0, and all others into 1.
  const int64_t dropped_levels = std::llround(drop_probability * kLevels);
  add_random(builder, flags, math::UniformIntegers{1 - dropped_levels, kLevels, {0, 1}}, seed);

  // No byte carries into its neighbour, so the planes can be folded four bytes at a time.
  const int64_t plane = bytes / size_of(DType::kI32);
  View words = flags;
  words.dtype = DType::kI32;
  words.layout = Layout::row_major({kMaskPlanes * plane});
  for (int64_t planes = kMaskPlanes / 2; planes > 0; planes /= 2) {
    const View lower = sliced(words, 0, 0, planes * plane);
    builder.add(Map{Formula::kAddScaled, DType::kI32, {Scalar::of(int32_t{1} << planes)}}, lower,
                lower, sliced(words, 0, planes * plane, planes * plane));
  }
  return sliced(flags, 0, 0, bytes);
}

void require_mask_for(const Tensor& mask, int64_t count) {
  require_dtype(mask, {DType::kU8});
  require_shape(mask, {mask_bytes(count)}, "a bit for each element, rounded up to 128 bits");
}

int64_t checked_count(const Dims& shape) {
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; }) || exceeds_span(shape)) {
    refuse("shape is {}; it must have no negative size, and at most {} elements", to_string(shape),
           kMaxSpanBytes);
  }
  return element_count(shape);
}

void add_dropout(PlanBuilder builder, const View& out, const View& source, const View& mask,
                 double keep_probability) {
  if (keep_probability == 0) {
    builder.add(Copy{}, out, View::of_constant(Scalar().to(out.dtype), out.shape()));
    return;
  }
  const View elements = builder.flatten(source);
  const View bits = sliced(builder.flatten(mask), 0, 0, mask_bytes(source.count()));
  builder.write_reshaped(out, elements.shape(), [&](const View& results) {
    add_masking(builder, results, elements, bits, keep_probability);
  });
}

void check_source(const Tensor& source, const Tensor& out) {
  kFloats.contains(source.dtype) ? require_dtype(out, kFloats) : require_same_dtype(out, source);
  require_same_shape(out, source);
}

}  // namespace

void plan_dropout_mask(PlanBuilder builder, const Dims& shape, double probability, const Seed& seed,
                       const Tensor& out) {
  require_probability("prob", probability);
  const int64_t count = checked_count(shape);
  require_mask_for(out, count);
  const View mask = add_mask(builder, count, probability, seed);
  builder.add(Copy{}, out, mask);
}

void plan_apply_dropout_mask(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                             double probability, const Tensor& out) {
  check_source(self, out);
  require_probability("prob", probability);
  if (mask.count() < mask_bytes(self.count())) {
    refuse("mask has shape {}; for {} elements it must have at least {} bytes",
           to_string(mask.shape()), self.count(), mask_bytes(self.count()));
  }
  add_dropout(builder, out, self, mask, 1 - probability);
}

void plan_dropout(PlanBuilder builder, const Tensor& input, double probability, const Seed& seed,
                  const Tensor& out, const Tensor& mask_out) {
  check_source(input, out);
  require_probability("p", probability);
  require_mask_for(mask_out, input.count());
  const View mask = add_mask(builder, input.count(), probability, seed);
  add_dropout(builder, out, input, mask, 1 - probability);
  builder.add(Copy{}, mask_out, mask);
}

}  // namespace foothill::ops
