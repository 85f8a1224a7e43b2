#include "backend/cpu/execute.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "plan/loop_body.h"

namespace foothill::cpu {
namespace {

// A range's temporaries stay in the second-level cache.
constexpr int64_t kRangeBytes = 384 * kKiB;

void run_ranges(const Machine& machine, const LoopRanges& ranges, int64_t begin, int64_t end) {
  const Scratch arena(ranges.arena_bytes());
  for (int64_t range = begin; range < end; ++range) {
    execute_steps(machine, {ranges.plan(range), ranges.arguments(range), arena.data()});
  }
}

}  // namespace

// No step's result depends on the number of threads, so they may share either the ranges or each
// step.
Outcome run(const Machine& machine, const Loop& loop, Operands operands) {
  const LoopRanges ranges(loop, operands, kRangeBytes);
  if (loop.body->order == Loop::Body::Order::kSequential ||
      ranges.count() < 4 * int64_t{machine.pool.threads()}) {
    run_ranges(machine, ranges, 0, ranges.count());
  } else {
    machine.pool.parallel_for(ranges.count(), 1, [&](int64_t begin, int64_t end) {
      run_ranges(machine.alone(), ranges, begin, end);
    });
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
