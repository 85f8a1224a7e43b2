#include "backend/cpu/execute.h"

#include <cstring>
#include <forward_list>
#include <optional>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "base/axes.h"
#include "base/float_mode.h"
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
    if (value < 0 || value >= rule.limit_at(position)) return BadIndex{position, value};
    element.advance();
  }
  return std::nullopt;
}

void execute_step(const Machine& machine, const Step& step, const Addresses& arguments,
                  const Addresses& temporaries) {
  const auto operands = operands_of(step, arguments, temporaries);
  const Outcome outcome = std::visit(
      [&](const auto& primitive) {
        return run(machine, primitive, {operands.data(), operands.size()});
      },
      step.primitive);
  if (outcome == Outcome::kDone) return;
  const IndexRule rule = index_rule(step);
  const auto bad = first_bad_index(rule, operands[1 + kIndexInput]);
  if (bad) throw index_fault(rule, *bad);
  fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
       "an index was out of range, and then changed while the operator ran; order its writer "
       "before this stream");
}

Operand as_bytes(const std::byte* data, const Layout& layout) {
  return {const_cast<std::byte*>(data), DType::kU8, &layout};
}

}  // namespace

void execute(const Machine& machine, const Plan& plan, const Addresses& arguments) try {
  const StandardFloatMode mode;
  std::forward_list<Scratch> scratch;
  Addresses temporaries;
  for (const int64_t bytes : plan.temporary_bytes) {
    temporaries.push_back(scratch.emplace_front(bytes).data());
  }
  for (const Step& step : plan.steps) execute_step(machine, step, arguments, temporaries);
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
