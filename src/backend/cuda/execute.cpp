#include "backend/cuda/execute.h"

#include <algorithm>
#include <forward_list>

#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/staging.h"
#include "backend/cuda_support/has_kernel.h"
#include "base/arithmetic.h"
#include "base/float_mode.h"
#include "plan/loop_body.h"
#include "plan/views.h"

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
        machine.faults = faults.sink_for(operator_name, step);
        if constexpr (kHasCudaKernel<Kind>) run(machine, work, operands);
      },
      step.primitive);
} catch (const Error& error) {
  fail(error.status(), "{}: {}", operator_name, error.what());
}

// A range of a loop is long enough to fill the GPU.
constexpr int64_t kRangeBytes = 256 * kMiB;

// One operator's steps.
struct Execution {
  // The arena comes from a pool that keeps its memory between calls.
  Scratch arena_of(int64_t bytes) const try {
    return {machine, bytes};
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", operator_name, error.what());
  }

  void run_steps(const Memory& memory) const {
    for (const Step& step : memory.plan.steps) run_step(step, memory);
  }

  void run_step(const Step& step, const Memory& memory) const {
    if (const std::optional<Plan> simpler = lowered(step)) {
      for (const Step& each : simpler->steps) run_step(each, memory);
      return;
    }
    auto operands = memory.operands_of(step);
    const std::span<Operand> all(operands.data(), operands.size());
    if (const auto* loop = std::get_if<Loop>(&step.primitive)) {
      const LoopRanges ranges(*loop, all, kRangeBytes);
      const Scratch arena = arena_of(ranges.arena_bytes());
      for (int64_t range = 0; range < ranges.count(); ++range) {
        run_steps({ranges.plan(range), ranges.arguments(range), arena.data()});
      }
    } else if (has_cuda_kernel(step)) {
      launch_step(machine, faults, operator_name, step, all);
    } else {
      stage_through_host(machine, host, operator_name, step, all);
    }
  }

  // Steps over the same views that have kernels, for a step that is made of such.
  static std::optional<Plan> lowered(const Step& step) {
    Plan plan;
    if (std::holds_alternative<FusedMap>(step.primitive)) {
      if (step.output.count() > 0) add_unfused(plan, step);
    } else if (const auto* concatenate = std::get_if<Concatenate>(&step.primitive)) {
      int64_t first = 0;
      for (const View& input : step.inputs) {
        const int64_t size = input.shape()[concatenate->dim];
        plan.add(Copy{}, sliced(step.output, concatenate->dim, first, size), input);
        first += size;
      }
    } else {
      return std::nullopt;
    }
    return plan;
  }

  const Machine& machine;
  Backend& host;
  FaultLog& faults;
  const char* operator_name;
};

}  // namespace

void execute(const Machine& machine, Backend& host, FaultLog& faults, const Plan& plan,
             const Addresses& arguments) {
  const StandardFloatMode mode;  // Constants may be converted.
  const Execution execution{machine, host, faults, plan.name};
  const Scratch arena = execution.arena_of(plan.arena_bytes);
  execution.run_steps({plan, arguments, arena.data()});
}

}  // namespace foothill::cuda
