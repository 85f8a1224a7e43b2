// One row against a block of later ones at a time, so that their differences stay in cache.
#include <algorithm>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "math/formula_list.h"

namespace foothill::cpu {
namespace {

constexpr int64_t kBlockElements = 32 * kKiB;

void measure_from(const Machine& machine, const PairDistances& distances, const Operand& out,
                  const Operand& source, int64_t row) {
  const int64_t rows = source.shape()[0];
  const int64_t columns = source.shape()[1];
  const DType dtype = computed(source.dtype);
  const int64_t most = std::min(ceil_div(kBlockElements, columns), rows);
  const Scratch memory(most * columns * size_of(dtype));
  int64_t pair = row * (2 * rows - row - 1) / 2;
  for (int64_t other = row + 1; other < rows; other += most, pair += most) {
    const Dims shape{std::min(most, rows - other), columns};
    const Layout dense = Layout::row_major(shape);
    const Layout repeated{shape, {0, source.stride(1)}};
    const Layout later{shape, *source.strides()};
    const Layout pairs{{shape[0]}, *out.strides()};
    const Operand differences{memory.data(), dtype, &dense};
    run(machine, Map{Formula::kSub, dtype},
        std::array{differences, Operand{source.at(row * source.stride(0)), source.dtype, &repeated},
                   Operand{source.at(other * source.stride(0)), source.dtype, &later}});
    run(machine, Reduce{Reduce::Kind::kNorm, dtype, 1, distances.order},
        std::array{Operand{out.at(pair * out.stride(0)), out.dtype, &pairs}, differences});
  }
}

}  // namespace

Outcome run(const Machine& machine, const PairDistances& distances, Operands operands) {
  const Operand& out = operands[PairDistances::kOut];
  const Operand& source = operands[PairDistances::kSource];
  if (source.count() == 0) {
    fill_operand(machine, out, 0);
    return Outcome::kDone;
  }
  machine.pool.parallel_for(source.shape()[0], grain_for(source.count() / 2),
                            [&](int64_t begin, int64_t end) {
                              for (int64_t row = begin; row < end; ++row)
                                measure_from(machine.alone(), distances, out, source, row);
                            });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
