#include "backend/cpu/tables/map.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/run_loop.h"

namespace foothill::cpu {

Outcome run(const Machine& machine, const Map& map, Operands operands) {
  const MapKernel kernel =
      machine.kernels.map->formulas[static_cast<size_t>(map.formula)][ordinal(map.dtype)];
  std::array<DType, kMaxMapInputs + 1> dtypes;
  dtypes.fill(map.dtype);
  for_each_run(machine, operands, {dtypes.data(), operands.size()}, Tiling::Order::kAny,
               [kernel](const Run& run) { kernel(run.out, run.in.data(), run.count, run.pass); });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
