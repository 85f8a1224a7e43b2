#include "backend/cuda/execute.h"

#include <forward_list>

#include "backend/cuda/blas.h"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/staging.h"
#include "backend/cuda_support/has_kernel.h"
#include "base/float_mode.h"

namespace foothill::cuda {
namespace {

// Only the elementwise kernels take a constant among their parameters.
template <class Kind>
constexpr bool kTakesConstants = std::is_same_v<Kind, Map> || std::is_same_v<Kind, Copy>;

void move_to_device(const Machine& machine, Operand& constant, std::forward_list<Scratch>& memory) {
  const Layout one_value;
  std::byte* data = memory.emplace_front(machine, size_of(constant.dtype)).data();
  copy_operand(machine, {data, constant.dtype, &one_value},
               {constant.data, constant.dtype, &one_value, true});
  constant = {data, constant.dtype, constant.layout};
}

void launch_step(Machine machine, FaultLog& faults, const char* operator_name, const Step& step,
                 std::span<Operand> operands) try {
  std::visit(
      [&]<class Kind>(const Kind& work) {
        std::forward_list<Scratch> constants;
        for (Operand& operand : operands) {
          if (operand.is_constant && !kTakesConstants<Kind>) {
            move_to_device(machine, operand, constants);
          }
        }
        if (step.has_indices()) machine.faults = faults.sink_for(operator_name, step);
        if constexpr (kHasCudaKernel<Kind>) run(machine, work, operands);
      },
      step.primitive);
} catch (const Error& error) {
  fail(error.status(), "{}: {}", operator_name, error.what());
}

}  // namespace

bool runs_on_gpu(const Step& step) {
  return has_cuda_kernel(step) && (!std::holds_alternative<Matmul>(step.primitive) || has_blas());
}

void execute(const Machine& machine, Backend& host, FaultLog& faults, const Plan& plan,
             const Addresses& arguments) {
  const StandardFloatMode mode;  // Constants may be converted.
  std::forward_list<Scratch> scratch;
  Addresses temporaries;
  try {
    for (const int64_t bytes : plan.temporary_bytes) {
      temporaries.push_back(scratch.emplace_front(machine, bytes).data());
    }
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", plan.name, error.what());
  }
  for (const Step& step : plan.steps) {
    auto operands = operands_of(step, arguments, temporaries);
    if (runs_on_gpu(step)) {
      launch_step(machine, faults, plan.name, step, {operands.data(), operands.size()});
    } else {
      stage_through_host(machine, host, plan.name, step, {operands.data(), operands.size()});
    }
  }
}

}  // namespace foothill::cuda
