#include <cmath>
#include <functional>

#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/primitives/reduction/row_loop.h"
#include "backend/cpu/primitives/reduction/source.h"

namespace foothill::cpu {
namespace {

using math::Combine;
using ScanKernel = void (*)(const Block& out, const Block& in, BlockShape shape);

constexpr int kRowsTogether = 2;

// Each total waits for the one before, so several rows take no longer than one.
template <class T, class Total, Combine How, int Rows>
void scan_together(const Block& out, const Block& in, int64_t length) {
  auto* to = reinterpret_cast<T*>(out.data);
  const auto* from = reinterpret_cast<const T*>(in.data);
  const int64_t out_pitch = out.row_stride;
  const int64_t in_pitch = in.row_stride;
  std::array<Total, Rows> totals;
  totals.fill(cast<Total>(How == Combine::kAdd ? 0 : 1));
  for (int64_t i = 0; i < length; ++i) {
#pragma GCC unroll 2
    for (int row = 0; row < Rows; ++row) {
      totals[row] = math::combine<How>(totals[row], cast<Total>(from[row * in_pitch + i]));
    }
#pragma GCC unroll 2
    for (int row = 0; row < Rows; ++row) to[row * out_pitch + i] = cast<T>(totals[row]);
  }
}

template <class T, class Total, Combine How>
void scan_rows(const Block& out, const Block& in, BlockShape shape) {
  int64_t row = 0;
  for (; row + kRowsTogether <= shape.rows; row += kRowsTogether) {
    scan_together<T, Total, How, kRowsTogether>(out.at(row, 0), in.at(row, 0), shape.columns);
  }
  for (; row < shape.rows; ++row) {
    scan_together<T, Total, How, 1>(out.at(row, 0), in.at(row, 0), shape.columns);
  }
}

template <Combine How>
ScanKernel kernel_for(DType dtype) {
  switch (dtype) {
    case DType::kI32: return scan_rows<int32_t, int32_t, How>;
    case DType::kI64: return scan_rows<int64_t, int64_t, How>;
    case DType::kF32: return scan_rows<float, double, How>;
    case DType::kF64: return scan_rows<double, double, How>;
    case DType::kC64: return scan_rows<Complex<float>, Complex<double>, How>;
    default: return scan_rows<Complex<double>, Complex<double>, How>;
  }
}

template <class T, class Wins>
void scan_extremes(const RowBatch& batch, int64_t length) {
  for (int64_t row = 0; row < batch.rows; ++row) {
    T* out = batch.row<T>(0, row);
    const T* in = batch.row<T>(1, row);
    auto* positions = batch.row<int64_t>(2, row);
    T extreme = in[0];
    int64_t position = 0;
    for (int64_t i = 0; i < length; ++i) {
      const T value = in[i];
      if (Wins()(value, extreme) || std::isnan(value)) {
        extreme = value;
        position = i;
      }
      out[i] = extreme;
      positions[i] = position;
    }
  }
}

}  // namespace

Outcome run(const Machine& machine, const Scan& scan, Operands operands) {
  const Operand& out = operands[Scan::kOut];
  if (out.count() == 0) return Outcome::kDone;
  const int64_t length = out.shape().back();
  const CastSource source(machine, operands[Scan::kSource], scan.dtype);
  // A count of true elements must not wrap to false.
  const DType dtype = scan.dtype == DType::kBool ? DType::kI64 : kernel_dtype(scan.dtype);
  const std::array<RowOperand, 3> rows{{{out, dtype, true},
                                        {source.operand(), dtype},
                                        {operands[Scan::kPositions], DType::kI64, true}}};
  if (scan.kind == Scan::Kind::kMax || scan.kind == Scan::Kind::kMin) {
    visit_ordered(dtype, [&]<class T>(std::type_identity<T>) {
      const auto kernel = scan.kind == Scan::Kind::kMax ? scan_extremes<T, std::greater_equal<>>
                                                        : scan_extremes<T, std::less_equal<>>;
      for_each_row_batch(machine, rows, 1, [&](const RowBatch& batch) { kernel(batch, length); });
    });
    return Outcome::kDone;
  }
  const ScanKernel kernel = scan.kind == Scan::Kind::kProduct
                                ? kernel_for<Combine::kMultiply>(dtype)
                                : kernel_for<Combine::kAdd>(dtype);
  for_each_row_batch(
      machine, std::span(rows).first(2), 1,
      [&](const RowBatch& batch) {
        kernel(batch.blocks[0], batch.blocks[1], {batch.rows, length});
      },
      out.count() / length >= kRowsTogether * machine.pool.threads() ? kRowsTogether : 1);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
