#include "check/chip/traps.h"

#include <algorithm>
#include <array>
#include <utility>

namespace foothill::check {
namespace {

struct Trap {
  std::string_view operator_name;  // Empty for any.
  std::string_view function;  // The innermost Python frame's, which is PyTorch's. Empty for any.
  const char* text;
};

constexpr std::array<Trap, 6> kTraps{{
    {"aclnnGelu", "",
     "GELU is always the tanh form; for the exact one, set TORCH_NPU_USE_COMPATIBLE_IMPL=1"},
    {"aclnnMaxPool2dWithMask", "max_pool1d_with_indices",
     "max_pool1d's indices are an int8 mask; set TORCH_NPU_USE_COMPATIBLE_IMPL=1"},
    {"aclnnMaxPool2dWithMask", "max_pool2d_with_indices",
     "max_pool2d's indices are an int8 mask; set TORCH_NPU_USE_COMPATIBLE_IMPL=1"},
    {"aclnnMaxPool3dWithArgmax", "max_pool3d_with_indices",
     "max_pool3d's indices are int32; call .long() on them"},
    {"", "pack_padded_sequence",
     "pack_padded_sequence keeps the padding, so with unequal lengths its input's gradient is "
     "wrong; pack on the CPU"},
    {"", "pad_packed_sequence",
     "pad_packed_sequence ignores padding_value and total_length; mask and pad afterwards"},
}};

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_called_from(const python::Stack* stack, std::string_view function) {
  return stack != nullptr && stack->frames.front()->function == function &&
         stack->frames.front()->owner == python::Owner::kFramework;
}

bool is_printing(const python::Stack* stack) {
  return stack != nullptr && stack->frames.front()->file.ends_with("/torch/_tensor_str.py");
}

}  // namespace

const char* trap_of_call(std::string_view operator_name, const Site& site) {
  const auto* trap = std::ranges::find_if(kTraps, [&](const Trap& each) {
    return (each.operator_name.empty() || each.operator_name == operator_name) &&
           (each.function.empty() || is_called_from(site.python_stack(), each.function));
  });
  return trap != kTraps.end() && site.is_torch_npu() ? trap->text : nullptr;
}

const char* trap_of_warning(std::string_view message, const python::Stack* stack) {
  // PyTorch converts to float64 to choose how it prints a tensor, which harms nobody.
  const bool drops_precision = contains(message, "not support double dtype now") ||
                               contains(message, "Double will be replaced with Float");
  return drops_precision && !is_printing(stack)
             ? "float64 becomes float32; compute what needs it on the CPU"
             : nullptr;
}

std::string operator_run_on_cpu(std::string_view message) {
  if (!contains(message, "to run on the CPU") && !contains(message, "running on CPU")) return "";
  for (const auto& [opening, closing] : {std::pair{'\'', '\''}, {'[', ']'}}) {
    const size_t begin = message.find(opening);
    const size_t end = begin != std::string_view::npos ? message.find(closing, begin + 1) : begin;
    if (end != std::string_view::npos)
      return std::string(message.substr(begin + 1, end - begin - 1));
  }
  // The remaining warnings begin with the operator's name.
  return std::string(message.substr(0, message.find(" is not ")));
}

}  // namespace foothill::check
