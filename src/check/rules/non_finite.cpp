#include "check/rules/non_finite.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/axes.h"
#include "base/limits.h"
#include "plan/loop_body.h"
#include "python/executor_stacks.h"
#include "python/pytorch.h"

namespace foothill::check {
namespace {

constexpr Advice kKeepFinite{
    "look for an overflow, a division by zero, or a logarithm or root of a value outside its "
    "domain; "
    "clamp the input, add an epsilon, or compute in a wider type",
    "look for an overflow, a division by zero, or a log or sqrt of a value outside its domain; "
    "clamp() the input, add an epsilon, or compute in float32"};

bool is_inexact(DType dtype) { return (kFloats | kComplexTypes).contains(dtype); }

// A complex number is read as two real ones.
DType real_type_of(DType dtype) {
  if (!kComplexTypes.contains(dtype)) return dtype;
  return dtype == DType::kC64 ? DType::kF32 : DType::kF64;
}

// A copy that narrows can overflow, and the others pass on only what they were given.
bool computes(const Step& step) {
  if (step.is_copy()) {
    return std::ranges::any_of(step.inputs,
                               [&](const View& input) { return input.dtype != step.output.dtype; });
  }
  return !step.replaces_by_index() && !std::holds_alternative<Gather>(step.primitive) &&
         !std::holds_alternative<GatherSlices>(step.primitive) && !step.keeps_part_of_output();
}

// Without a branch, the loop vectorises.
template <class Bits>
[[gnu::noinline]] unsigned classify(const std::byte* data, int64_t bytes, Bits exponent,
                                    Bits lowest) {
  const auto* values = reinterpret_cast<const Bits*>(data);
  const int64_t count = bytes / static_cast<int64_t>(sizeof(Bits));
  Bits flags = 0;
#pragma omp simd reduction(| : flags)
  for (int64_t i = 0; i < count; ++i) {
    flags |= static_cast<Bits>(((values[i] & exponent) == exponent ? 1 : 0) |
                               (values[i] == lowest ? 2 : 0));
  }
  return flags;
}

// Bit 0 says that a value is not finite, and bit 1 that one is the lowest.
unsigned classify(DType dtype, const std::byte* data, int64_t bytes) {
  switch (real_type_of(dtype)) {
    case DType::kF16: return classify<uint16_t>(data, bytes, 0x7C00, 0xFBFF);
    case DType::kBF16: return classify<uint16_t>(data, bytes, 0x7F80, 0xFF7F);
    case DType::kF32: return classify<uint32_t>(data, bytes, 0x7F800000, 0xFF7FFFFF);
    default: return classify<uint64_t>(data, bytes, 0x7FF0000000000000, 0xFFEFFFFFFFFFFFFF);
  }
}

}  // namespace

// A loss scaler raises its scale until the backward pass overflows, and then skips that step.
bool LossScaling::excuses_launch() {
  const python::Stack* stack = python::ExecutorStacks::current();
  // GradScaler's file is grad_scaler.py, and those of other frameworks end alike.
  const bool is_scalers =
      stack != nullptr && std::ranges::any_of(stack->frames, [](const auto* frame) {
        return frame->file.ends_with("_scaler.py") && frame->owner != python::Owner::kUser;
      });
  is_in_use_ |= is_scalers;
  // A scaler also calls the optimiser, whose overflows are real.
  const bool is_scalers_own = is_scalers && stack->frames.front()->file.ends_with("_scaler.py");
  return is_scalers_own || (is_in_use_ && python::is_in_backward_pass(stack));
}

Region FiniteCheck::Tensor::region() const { return {address_of(data), size_of(dtype), layout}; }

void FiniteCheck::Contents::add(const Contents& other) {
  has_non_finite |= other.has_non_finite;
  has_lowest |= other.has_lowest;
}

std::shared_ptr<FiniteCheck> FiniteCheck::of(const work::Launch& launch, const Caller& launcher,
                                             Backend& backend) {
  if (std::ranges::none_of(launch.plan.steps, computes)) return nullptr;
  std::shared_ptr<FiniteCheck> check(new FiniteCheck(launcher, backend));
  const auto add = [&](std::vector<Tensor>& tensors, const View& view) {
    if (view.storage == View::Storage::kConstant) check->add_constant(view.constant);
    if (view.storage != View::Storage::kArgument || !is_inexact(view.dtype) || view.count() == 0) {
      return;
    }
    std::byte* data = launch.addresses[view.slot] + view.offset * size_of(view.dtype);
    tensors.push_back({launch.arguments[view.slot].name, view.dtype, data, view.layout});
  };
  std::vector<Tensor> inputs;
  for (const Step& step : launch.plan.steps) {
    // CTC gives an infinity or a NaN by design, for states and sequences that no path reaches.
    const bool is_exempt = step.keeps_part_of_output() ||
                           std::holds_alternative<Ctc>(step.primitive) ||
                           std::holds_alternative<CtcGradient>(step.primitive);
    for (size_t i = 0; i < step.output_count() && !is_exempt; ++i) {
      add(check->outputs_, step.output_at(i));
    }
    for (const View& input : step.inputs) {
      if (!input.is_read_back) add(inputs, input);
    }
    check->add_parameters(step);
  }
  if (check->outputs_.empty()) return nullptr;
  for (const Tensor& input : inputs) {
    const bool is_overwritten = std::ranges::any_of(check->outputs_, [&](const Tensor& output) {
      return !common(output.region().span(), input.region().span()).empty();
    });
    (is_overwritten ? check->overwritten_ : check->kept_).push_back(input);
  }
  return check;
}

void FiniteCheck::add_parameters(const Step& step) {
  const auto add = [&](const Map& map) {
    for (const Scalar& parameter : map.parameters) add_constant(parameter);
  };
  if (const auto* map = std::get_if<Map>(&step.primitive)) add(*map);
  if (const auto* fused = std::get_if<FusedMap>(&step.primitive)) {
    for (const FusedMap::Operation& operation : fused->program->operations) add(operation.map);
  }
  if (const auto* loop = std::get_if<Loop>(&step.primitive)) {
    for (const Step& inner : loop->body->first.steps) add_parameters(inner);
  }
}

void FiniteCheck::add_constant(const Scalar& value) {
  if (!is_inexact(value.dtype())) return;
  const auto real = value.as<double>();
  // A scalar has whatever type its caller chose.
  const auto is_lowest = [&](DType dtype) { return real == -largest_finite(dtype); };
  inputs_.add({(classify(value.dtype(), value.data(), size_of(value.dtype())) & 1U) != 0,
               std::ranges::any_of(std::array{DType::kF16, DType::kBF16, DType::kF32}, is_lowest)});
}

void FiniteCheck::before_launch() {
  for (const Tensor& input : overwritten_) inputs_.add(scan(input));
}

std::optional<Observation> FiniteCheck::after_launch() {
  const auto is_bad = [&](const Tensor& output) { return scan(output).has_non_finite; };
  wrote_non_finite_ = std::ranges::any_of(outputs_, is_bad);
  if (inputs_.has_non_finite || !wrote_non_finite_) return std::nullopt;
  for (const Tensor& input : kept_) inputs_.add(scan(input));
  if (inputs_.has_non_finite) return std::nullopt;
  for (const Tensor& output : outputs_) {
    if (std::optional<Observation> found = is_bad(output) ? find_first(output) : std::nullopt) {
      return found;
    }
  }
  return std::nullopt;
}

FiniteCheck::Contents FiniteCheck::scan(const Tensor& tensor) const {
  unsigned flags = 0;
  with_readable(tensor, [&](const std::byte* data) {
    tensor.region().moved_by(data - tensor.data).for_each_run([&](Range run) {
      flags |= classify(tensor.dtype, pointer_to(run.begin), run.size());
    });
  });
  return {(flags & 1U) != 0, (flags & 2U) != 0};
}

std::optional<Observation> FiniteCheck::find_first(const Tensor& output) const {
  std::optional<Observation> found;
  const int64_t size = size_of(output.dtype);
  with_readable(output, [&](const std::byte* data) {
    const Axes axes = axes_of(output.layout.shape, {&output.layout.strides});
    Odometer element(axes);
    for (int64_t position = 0, count = output.layout.count(); position < count && !found;
         ++position, element.advance()) {
      const int64_t offset = element.offset(0) * size;
      if ((classify(output.dtype, data + offset, size) & 1U) == 0) continue;
      const Scalar value(output.dtype, data + offset);
      // Two masks add up to -inf, and a mask becomes that in a narrower type.
      if (inputs_.has_lowest && value.as<double>() == -HUGE_VAL) continue;
      const std::string message =
          fmt::format("element {} of {} ({} {}) is {}, though all inputs are finite",
                      to_string(coordinates_of(position, output.layout.shape)), output.name,
                      name(output.dtype), to_string(output.layout.shape),
                      std::isnan(value.as<double>()) ? "nan" : to_string(value));
      found = {{Id::kNonFinite,
                message,
                kKeepFinite,
                {{launcher_, fmt::format("writes {}", output.name)}}},
               shifted({offset, offset + size}, address_of(output.data))};
    }
  });
  return found;
}

void FiniteCheck::with_readable(const Tensor& tensor,
                                FunctionRef<void(const std::byte*)> read) const {
  if (const std::byte* data = backend_.host_address(tensor.data)) return read(data);
  const Range span = tensor.region().span();
  std::vector<std::byte> copy(span.size());
  backend_.copy({copy.data(), span.size(), pointer_to(span.begin), span.size(), span.size(), 1});
  read(copy.data() + (address_of(tensor.data) - span.begin));
}

}  // namespace foothill::check
