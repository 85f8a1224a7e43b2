#include "backend/cpu/tables/map.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/run_loop.h"
#include "math/formula.h"

namespace foothill::cpu {

Outcome run(const Machine& machine, const Map& map, Operands operands) {
  const auto formula = static_cast<size_t>(map.formula);
  const auto& kernels = machine.kernels.map->formulas[formula];
  const DType dtype =
      kernels[ordinal(map.dtype)] != nullptr ? map.dtype : math::lane_dtype(map.dtype);
  const MapKernel kernel = kernels[ordinal(dtype)];
  std::array<DType, kMaxMapInputs + 1> dtypes;
  dtypes.fill(dtype);
  for_each_run(
      machine, operands, {dtypes.data(), operands.size()}, Tiling::Order::kAny,
      [kernel, parameters = map.parameters.data()](const Run& run) {
        kernel(run.out, run.in.data(), parameters, run.count, run.pass, run.repeated);
      },
      machine.kernels.map->takes_repeats[formula]);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
