#include "backend/cpu/execute.h"

#include <cstring>
#include <optional>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "base/axes.h"
#include "base/float_mode.h"
#include "base/poison.h"
#include "plan/index_fault.h"

namespace foothill::cpu {
namespace {

constexpr int64_t kParallelBytes = 64 * kKiB;

// Kernels only say that there is one, which keeps them fast and the report independent of threads.
std::optional<BadIndex> first_bad_index(const IndexRule& rule, const Operand& index) {
  const Axes axes = axes_of(index.shape(), {index.strides()});
  Odometer element(axes);
  for (int64_t position = 0, count = index.count(); position < count; ++position) {
    const std::byte* at = index.at(element.offset(0));
    const int64_t value = index.dtype == DType::kI32 ? *reinterpret_cast<const int32_t*>(at)
                                                     : *reinterpret_cast<const int64_t*>(at);
    if (!rule.admits(position, value)) return BadIndex{position, value};
    element.advance();
  }
  return std::nullopt;
}

// Lets AddressSanitizer see a kernel that runs from one temporary into the next.
void poison_all_but(const Step& step, const Memory& memory) {
  poison(memory.arena, memory.plan.arena_bytes);
  const auto open = [&](const View& view) {
    if (view.storage != View::Storage::kTemporary || view.count() == 0) return;
    const auto [bytes, offset] = memory.plan.temporaries[view.slot];
    unpoison(memory.arena + offset, bytes);
  };
  for (size_t i = 0; i < step.output_count(); ++i) open(step.output_at(i));
  for (const View& input : step.inputs) open(input);
}

void execute_step(const Machine& machine, const Step& step, const Memory& memory) {
  if (kPoisons) poison_all_but(step, memory);
  const auto operands = memory.operands_of(step);
  const Outcome outcome = std::visit(
      [&](const auto& primitive) {
        return run(machine, primitive, {operands.data(), operands.size()});
      },
      step.primitive);
  if (outcome == Outcome::kDone) return;
  const IndexRule rule = step.index_rule();
  const auto bad = first_bad_index(rule, memory.bind(*step.index()));
  if (bad) throw index_fault(rule, *bad);
  fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
       "an index was out of range, and then changed while the operator ran; order its writer "
       "before this stream");
}

Operand as_bytes(const std::byte* data, const Layout& layout) {
  return {const_cast<std::byte*>(data), DType::kU8, &layout};
}

}  // namespace

void execute_steps(const Machine& machine, const Memory& memory) {
  for (const Step& step : memory.plan.steps) execute_step(machine, step, memory);
}

void execute(const Machine& machine, const Plan& plan, const Addresses& arguments,
             Arena& arena) try {
  const StandardFloatMode mode;
  const Arena::Lease lease(arena, plan.arena_bytes);
  execute_steps(machine, {plan, arguments, lease.data()});
} catch (const Error& error) {
  fail(error.status(), "{}: {}", plan.name, error.what());
}

void execute(const Machine& machine, const Transfer& transfer) {
  const Dims shape{transfer.rows, transfer.width};
  const Layout target{shape, {transfer.target_pitch, 1}};
  const Layout source{shape, {transfer.source_pitch, 1}};
  const bool overlaps = transfer.overlaps();
  if (transfer.rows == 1 && (overlaps || transfer.width <= kParallelBytes)) {
    std::memmove(transfer.target, transfer.source, transfer.width);
  } else if (overlaps) {
    const Scratch copy(source.count());
    const Layout dense = Layout::row_major(shape);
    copy_operand(machine, as_bytes(copy.data(), dense), as_bytes(transfer.source, source));
    copy_operand(machine, as_bytes(transfer.target, target), as_bytes(copy.data(), dense));
  } else {
    copy_operand(machine, as_bytes(transfer.target, target), as_bytes(transfer.source, source));
  }
}

void execute(const Machine& machine, const Fill& fill) {
  machine.pool.parallel_for(fill.size, kParallelBytes, [&](int64_t begin, int64_t end) {
    std::memset(fill.target + begin, fill.value, end - begin);
  });
}

}  // namespace foothill::cpu
