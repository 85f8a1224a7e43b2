#include "backend/cpu/tables/normalize.h"

#include <optional>

#include "backend/cpu/primitives/reduction/row_loop.h"
#include "backend/cpu/primitives/substitute.h"

namespace foothill::cpu {
namespace {

// Fewer neighbours that share a weight are quicker with a copy of it for each.
constexpr int64_t kFewestRepeats = 16;

NormalizeKernels::Kernel kernel_for(const Kernels& kernels, Normalize::Kind kind, DType dtype) {
  const NormalizeKernels& table = *kernels.normalize;
  switch (kind) {
    case Normalize::Kind::kSoftmax: return table.softmax[ordinal(dtype)];
    case Normalize::Kind::kLogSoftmax: return table.log_softmax[ordinal(dtype)];
    case Normalize::Kind::kRootMeanSquare: return table.root_mean_square[ordinal(dtype)];
    case Normalize::Kind::kStandard: break;
  }
  return table.standard[ordinal(dtype)];
}

// One number for each row, in row-major order whatever the operand's shape. It may be unwanted.
class Statistic {
 public:
  Statistic(const Operand& operand, DType dtype) {
    if (operand) dense_.emplace(operand, dtype);
  }

  Block block(const RowBatch& batch) const {
    if (!dense_) return {};
    const Operand& dense = dense_->operand();
    return {dense.at(batch.position), dense.dtype, batch.position_step, 1};
  }

  void finish(const Machine& machine) const {
    if (dense_) dense_->store(machine);
  }

 private:
  std::optional<Substitute> dense_;
};

// The weight and the bias, without the last dimensions if both only repeat along them.
class Parameters {
 public:
  Parameters(Operands given, size_t row_rank) : given_(given) {
    if (given.empty()) return;
    const Dims& shape = given[0].shape();
    size_t first = shape.size();
    for (; first > shape.size() - row_rank; --first) {
      const size_t d = first - 1;
      if (shape[d] != 1 && (given.front().stride(d) != 0 || given.back().stride(d) != 0)) break;
      repeats_ *= shape[d];
    }
    if (repeats_ < kFewestRepeats) {
      repeats_ = 1;
      return;
    }
    for (size_t k = 0; k < given.size(); ++k) {
      distinct_[k] = *given[k].layout;
      for (size_t d = first; d < shape.size(); ++d) distinct_[k].shape[d] = 1;
    }
  }

  int64_t repeats() const { return repeats_; }
  Operand operator[](size_t k) const {
    return repeats_ == 1 ? given_[k] : Operand{given_[k].data, given_[k].dtype, &distinct_[k]};
  }

 private:
  Operands given_;
  int64_t repeats_ = 1;
  std::array<Layout, 2> distinct_;
};

}  // namespace

Outcome run(const Machine& machine, const Normalize& normalize, Operands operands) {
  using enum Normalize::Role;
  const Operand& source = operands[kSource];
  if (source.count() == 0) {
    for (const Operand& statistic : {operands[kMean], operands[kRstd]}) {
      if (statistic) fill_operand(machine, statistic, math::kNaN<double>);
    }
    return Outcome::kDone;
  }

  const DType dtype = kFloats.contains(source.dtype) ? computed(source.dtype) : DType::kF32;
  SmallVector<Operand, 2> given;
  for (const Operand& parameter : {operands[kWeight], operands[kBias]}) {
    if (parameter) given.push_back(parameter);
  }
  const Parameters parameters({given.data(), given.size()}, normalize.row_rank);
  SmallVector<RowOperand, kMaxRowOperands> rows{{operands[kOut], dtype, true}, {source, dtype}};
  for (size_t k = 0; k < given.size(); ++k) rows.push_back({parameters[k], dtype});
  const Statistic mean(operands[kMean], dtype);
  const Statistic rstd(operands[kRstd], dtype);
  int64_t length = 1;
  for (size_t d = source.rank() - normalize.row_rank; d < source.rank(); ++d) {
    length *= source.shape()[d];
  }

  const auto kernel = kernel_for(machine.kernels, normalize.kind, dtype);
  const auto normalize_batch = [&](const RowBatch& batch) {
    kernel({.shape = {batch.rows, length},
            .out = batch.blocks[0],
            .in = batch.blocks[1],
            .weight = operands[kWeight] ? batch.blocks[2] : Block{},
            .bias = operands[kBias] ? batch.blocks[rows.size() - 1] : Block{},
            .repeats = parameters.repeats(),
            .mean = mean.block(batch),
            .rstd = rstd.block(batch),
            .epsilon = normalize.epsilon});
  };
  for_each_row_batch(machine, {rows.data(), rows.size()}, normalize.row_rank, normalize_batch);
  mean.finish(machine);
  rstd.finish(machine);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
