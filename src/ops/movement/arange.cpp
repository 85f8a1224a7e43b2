// Arange, Range, Linspace and LogSpace.
#include <cmath>

#include "math/formula_list.h"
#include "ops/movement/planners.h"

namespace foothill::ops {
namespace {

double finite_value(const Tensor& scalar) {
  const double value = real_value(scalar);
  if (!std::isfinite(value)) refuse("{} is {}; it must be finite", scalar.name, value);
  return value;
}

// Negative if the step leads away from the end.
double length_of(const Tensor& start, const Tensor& end, const Tensor& step) {
  const double first = finite_value(start);
  const double bound = finite_value(end);
  const double stride = finite_value(step);
  if (stride == 0) refuse("step is 0; it must be positive or negative");
  const auto is_whole = [](const Tensor& each) {
    return each.constant.is_whole_within(DType::kI64);
  };
  if (!is_whole(start) || !is_whole(end) || !is_whole(step)) {
    if (bound == first) return 0;
    return (bound < first) != (stride < 0) ? -1
                                           : std::max(std::ceil((bound - first) / stride), 1.0);
  }
  // A double cannot tell large integers apart.
  auto low = start.constant.as<int64_t>();
  auto high = end.constant.as<int64_t>();
  auto gap = static_cast<uint64_t>(step.constant.as<int64_t>());
  if (stride < 0) {
    std::swap(low, high);
    gap = -gap;
  }
  if (high <= low) return high < low ? -1 : 0;
  const uint64_t length = (static_cast<uint64_t>(high) - static_cast<uint64_t>(low) - 1) / gap + 1;
  return static_cast<double>(length);
}

// The length that ggml computes.
double length_in_f32(const Tensor& start, const Tensor& end, const Tensor& step) {
  return std::ceil((end.constant.as<float>() - start.constant.as<float>()) /
                   step.constant.as<float>());
}

// The length that torch-npu computes for an int64 output.
double length_of_truncated(const Tensor& start, const Tensor& end, const Tensor& step) {
  const auto cut = [](const Tensor& scalar) { return std::trunc(scalar.constant.as<double>()); };
  return std::ceil((cut(end) - cut(start)) / cut(step));
}

double checked_length(const Tensor& start, const Tensor& end, const Tensor& step) {
  const double length = length_of(start, end, step);
  if (length < 0) {
    refuse("step is {}; it must lead from start, {}, towards end, {}", to_string(step.constant),
           to_string(start.constant), to_string(end.constant));
  }
  return length;
}

void add_progression(PlanBuilder builder, const Tensor& start, const Tensor& step,
                     const Tensor& out) {
  const DType dtype = kFloats.contains(out.dtype) ? DType::kF64 : DType::kI64;
  for (const Tensor* scalar : {&start, &step}) {
    if (dtype == DType::kF64 || scalar->constant.fits(DType::kI64)) continue;
    refuse("{} is {}; for an out of {} it must be within int64", scalar->name,
           to_string(scalar->constant), name(out.dtype));
  }
  builder.add(Iota{start.constant.to(dtype), step.constant.to(dtype)}, out);
}

// Each half counts from its own end, so that both ends are exact.
void add_even_steps(PlanBuilder builder, double first, double last, const View& target) {
  const int64_t count = target.count();
  const int64_t half = count == 1 ? 1 : count / 2;
  const double step = count > 1 ? (last - first) / static_cast<double>(count - 1) : 0;
  builder.add(Iota{Scalar::of(first), Scalar::of(step)}, sliced(target, 0, 0, half));
  builder.add(Iota{Scalar::of(last), Scalar::of(-step)},
              sliced(target, 0, count - 1, count - half, -1));
}

// PyTorch casts the ends to an integer out's dtype before it spaces them.
double end_point(const Tensor& scalar, const Tensor& out) {
  return kIntegers.contains(out.dtype) ? std::trunc(real_value(scalar)) : real_value(scalar);
}

void add_complex_steps(PlanBuilder builder, Complex<double> first, Complex<double> last,
                       const View& target) {
  const View real = builder.empty(DType::kF64, target.shape());
  const View imag = builder.empty(DType::kF64, target.shape());
  add_even_steps(builder, first.real, last.real, real);
  add_even_steps(builder, first.imag, last.imag, imag);
  builder.add(Map{Formula::kCartesian, DType::kC128}, target, real, imag);
}

}  // namespace

void plan_arange(PlanBuilder builder, const Tensor& start, const Tensor& end, const Tensor& step,
                 const Tensor& out) {
  const double length = checked_length(start, end, step);
  const auto count = static_cast<double>(out.count());
  const bool all_f32 =
      start.dtype == DType::kF32 && end.dtype == DType::kF32 && step.dtype == DType::kF32;
  const bool fits = count == length || (all_f32 && count == length_in_f32(start, end, step)) ||
                    (out.dtype == DType::kI64 && count == length_of_truncated(start, end, step));
  if (squeezed(out).rank() > 1 || !fits) {
    refuse("out has shape {}; it must have the range's, [{}]", to_string(out.shape()), length);
  }
  add_progression(builder, start, step, out);
}

// Rounding decides whether the end is included, so both lengths of `out` are accepted.
void plan_range(PlanBuilder builder, const Tensor& start, const Tensor& end, const Tensor& step,
                const Tensor& out) {
  const double length = checked_length(start, end, step);
  const auto count = static_cast<double>(out.count());
  const auto reaches = [&](double open) { return count == open || count == open + 1; };
  const bool fits = reaches(length) || (kIntegers.contains(out.dtype) &&
                                        reaches(length_of_truncated(start, end, step)));
  if (out.rank() != 1 || !fits) {
    refuse("out has shape {}; it must be [{}], or one longer for the end", to_string(out.shape()),
           length);
  }
  add_progression(builder, start, step, out);
}

void plan_linspace(PlanBuilder builder, const Tensor& start, const Tensor& end, int64_t steps,
                   const Tensor& out) {
  if (kComplexTypes.contains(out.dtype)) {
    return add_complex_steps(builder, start.constant.as<Complex<double>>(),
                             end.constant.as<Complex<double>>(),
                             reshaped_output(out, {steps}, "[steps]"));
  }
  add_even_steps(builder, end_point(start, out), end_point(end, out),
                 reshaped_output(out, {steps}, "[steps]"));
}

void plan_log_space(PlanBuilder builder, const Tensor& start, const Tensor& end, int64_t steps,
                    double base, const Tensor& out) {
  const View target = reshaped_output(out, {steps}, "[steps]");
  const View exponents = builder.empty(DType::kF64, {steps});
  // With one step, PyTorch takes the power of `start` as it is.
  const double first = steps == 1 ? real_value(start) : end_point(start, out);
  add_even_steps(builder, first, end_point(end, out), exponents);
  builder.add(Map{Formula::kPow, DType::kF64}, target, constant(base, {steps}), exponents);
}

}  // namespace foothill::ops
