#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

void clear(const Kernels& kernels, const Block& row, Range columns) {
  if (columns.empty()) return;
  const Block first = row.at(0, columns.begin);
  if (row.column_stride == 1) {
    std::memset(first.data, 0, columns.size() * size_of(row.dtype));
    return;
  }
  alignas(double) std::array<std::byte, kMaxElementSize> zero{};
  copy_block(kernels, first, {zero.data(), row.dtype, 0, 0}, {1, columns.size()});
}

}  // namespace

Outcome run(const Machine& machine, const Triangle& triangle, Operands operands) {
  const Operand& out = operands[Triangle::kOut];
  const Operand& in = operands[Triangle::kSource];
  if (out.count() == 0) return Outcome::kDone;
  const auto axis = [&](size_t d) { return Axis{out.shape()[d], {out.stride(d), in.stride(d)}}; };
  Axis rows = axis(out.rank() - 2);
  Axis columns = axis(out.rank() - 1);
  bool upper = triangle.upper;
  int64_t diagonal = std::clamp(triangle.diagonal, -rows.size, columns.size);
  if (rows.size > 1 && std::abs(rows.strides[0]) < std::abs(columns.strides[0])) {
    std::swap(rows, columns);
    upper = !upper;
    diagonal = -diagonal;
  }

  // A strided source is better copied whole, in tiles.
  const bool copies_rows =
      out.data != in.data && columns.strides[0] == 1 && columns.strides[1] == 1;
  if (!copies_rows) copy_operand(machine, out, in);

  Axes lines{rows};
  const Axes batch =
      axes_of(out.layout->dimensions(0, out.rank() - 2).shape, {out.strides(), in.strides()});
  lines.append({batch.data(), batch.size()});
  const auto write_lines = [&](int64_t begin, int64_t end) {
    Odometer line(lines, begin);
    for (int64_t left = end - begin; left > 0; --left, line.advance()) {
      const int64_t border =
          std::clamp<int64_t>(line.counter(0) + diagonal + (upper ? 0 : 1), 0, columns.size);
      const Range before{0, border};
      const Range after{border, columns.size};
      const Block row{out.at(line.offset(0)), out.dtype, 0, columns.strides[0]};
      if (const Range kept = upper ? after : before; copies_rows) {
        machine.kernels.copy_bytes(row.at(0, kept.begin).data, in.at(line.offset(1) + kept.begin),
                                   kept.size() * size_of(out.dtype));
      }
      clear(machine.kernels, row, upper ? before : after);
    }
  };
  machine.pool.parallel_for(iteration_count(lines), grain_for(columns.size), write_lines);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
