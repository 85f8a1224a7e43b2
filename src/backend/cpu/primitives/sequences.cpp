// The primitives that have no input but their own numbers.
#include <array>

#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/run_loop.h"

namespace foothill::cpu {
namespace {

// Integers are unsigned here, so that they wrap.
template <class T>
void count_up(const Machine& machine, const Iota& iota, const Operand& out) {
  const auto first = iota.start.as<T>();
  const auto stride = iota.step.as<T>();
  for_each_run(machine, std::array{out}, std::array{iota.start.dtype()}, Tiling::Order::kRowMajor,
               [first, stride](const Run& run) {
                 auto* values = static_cast<T*>(run.out);
                 // Copies, which the stores cannot alias.
                 const T start = first;
                 const T step = stride;
                 const int64_t position = run.position;
                 for (int64_t i = 0, count = run.count; i < count; ++i) {
                   values[i] = start + static_cast<T>(position + i) * step;
                 }
               });
}

}  // namespace

Outcome run(const Machine& machine, const Iota& iota, Operands operands) {
  (iota.start.dtype() == DType::kF64 ? count_up<double> : count_up<uint64_t>)(machine, iota,
                                                                              operands[Iota::kOut]);
  return Outcome::kDone;
}

Outcome run(const Machine& machine, const Literal& literal, Operands operands) {
  const Layout layout = Layout::row_major(operands[Literal::kOut].shape());
  auto* values = reinterpret_cast<std::byte*>(const_cast<int64_t*>(literal.values->data()));
  copy_operand(machine, operands[Literal::kOut], {values, DType::kI64, &layout});
  return Outcome::kDone;
}

}  // namespace foothill::cpu
