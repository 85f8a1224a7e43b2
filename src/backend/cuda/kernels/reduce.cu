// Reduce and PairDistances. Totals are 64 bits wide, whatever the dtype.
#include <cmath>

#include "backend/cuda/kernels/extremes.cuh"
#include "backend/cuda/kernels/fold.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/rows.cuh"
#include "backend/cuda/temporary.h"
#include "math/lanes.h"

namespace foothill::cuda {
namespace {

using Kind = Reduce::Kind;
using math::Combine;

struct ReducedRows {
  static constexpr int kEnoughBlocks = 4;

  enum : uint8_t { kSource, kOut };
  using Row = Quads<2>::Starts;

  Elements source;
  Elements out;
  Rows<2> rows;

  __device__ Row row(int64_t number) const { return rows.starts.offsets(number); }
};

template <class T>
struct Totals : ReducedRows {
  using State = T;
  Kind kind;

  __device__ T start() const { return cast<T>(kind == Kind::kProduct ? 1 : 0); }
  __device__ T join(T a, T b) const {
    return kind == Kind::kProduct ? math::combine<Combine::kMultiply>(a, b)
                                  : math::combine<Combine::kAdd>(a, b);
  }

  __device__ void add(T& total, const Row& row, int64_t quad) const {
    const Place<2> place = rows.quads.at(quad, row);
    const Quad<T> x = place.read<T>(source, kSource);
    place.for_each([&](int i) { total = join(total, x[i]); });
  }

  __device__ void finish(const Row& row, T total) const {
    const auto count = static_cast<double>(rows.length);
    if constexpr (ComplexNumber<T>) {
      if (kind == Kind::kMean) total = {total.real / count, total.imag / count};
    } else if constexpr (std::is_floating_point_v<T>) {
      if (kind == Kind::kMean) total /= count;
    }
    out.write(row[kOut], total);
  }
};

template <class T>
struct Extremes : ReducedRows {
  using State = Extreme<T>;
  Contest contest;
  bool gives_position;

  __device__ State start() const { return State::none(); }
  __device__ State join(const State& a, const State& b) const { return contest(a, b); }

  __device__ void add(State& best, const Row& row, int64_t quad) const {
    const Place<2> place = rows.quads.at(quad, row);
    const Quad<T> x = place.read<T>(source, kSource);
    place.for_each([&](int i) { best = join(best, {x[i], place.position + i}); });
  }

  __device__ void finish(const Row& row, const State& best) const {
    using Limits = std::numeric_limits<T>;
    const T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const T lowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    if (gives_position) return out.write(row[kOut], best.position < 0 ? 0 : best.position);
    out.write(row[kOut], best.position >= 0 ? best.value : contest.largest_wins ? lowest : highest);
  }
};

struct Norm {
  double order;

  __device__ double start() const { return order == -math::kInfinity<double> ? -order : 0; }

  __device__ double term(double x) const {
    if (order == 2) return x * x;
    if (order == 0) return x != 0 ? 1 : 0;
    return order == 1 || std::isinf(order) ? std::fabs(x) : std::pow(std::fabs(x), order);
  }

  __device__ double join(double a, double b) const {
    if (!std::isinf(order)) return a + b;
    return is_nan_value(b) || (order > 0 ? b > a : b < a) ? b : a;
  }

  __device__ double root(double total) const {
    if (order == 2) return std::sqrt(total);
    return order == 0 || order == 1 || std::isinf(order) ? total : std::pow(total, 1 / order);
  }
};

struct Norms : ReducedRows, Norm {
  using State = double;

  __device__ void add(double& total, const Row& row, int64_t quad) const {
    const Place<2> place = rows.quads.at(quad, row);
    const Quad<double> x = place.read<double>(source, kSource);
    place.for_each([&](int i) { total = join(total, term(x[i])); });
  }

  __device__ void finish(const Row& row, double total) const { out.write(row[kOut], root(total)); }
};

struct Distances : Norm {
  using State = double;
  struct Pair {
    int64_t number;
    int64_t first;
    int64_t second;
  };

  Tensor<1> out;
  Tensor<2> source;
  bool is_wide;

  __device__ Pair row(int64_t number) const {
    const int64_t rows = source.shape[0];
    const auto pairs_before = [&](int64_t each) { return each * (2 * rows - each - 1) / 2; };
    const int64_t first =
        first_where(rows - 1, [&](int64_t each) { return pairs_before(each + 1) > number; });
    return {number, first, first + 1 + number - pairs_before(first)};
  }

  __device__ void add(double& total, const Pair& pair, int64_t column) const {
    const double difference =
        source.read<double>({pair.first, column}) - source.read<double>({pair.second, column});
    total = join(total, term(is_wide ? difference : static_cast<float>(difference)));
  }

  __device__ void finish(const Pair& pair, double total) const {
    out.write({pair.number}, root(total));
  }
};

}  // namespace

void run(const Machine& machine, const Reduce& reduce, Operands operands) {
  const Operand& out = operands[Reduce::kOut];
  if (out.count() == 0) return;
  const CastSource cast_source(machine, operands[Reduce::kSource], reduce.dtype);
  const Operand& source = cast_source.operand();
  const Kind kind = reduce.kind;
  const bool gives_position = kind == Kind::kPositionOfMax || kind == Kind::kPositionOfMin;
  const ReducedRows given{
      Elements(source),
      Elements(out),
      {nest_over(out.shape(), Order::kOfMemory, {*source.strides(), *out.strides()}),
       nest_over(source.shape(), out.rank(), source.rank(),
                 gives_position ? Order::kRowMajor : Order::kOfMemory, {*source.strides()})}};
  const FoldShape shape{given.rows.count, given.rows.quads.count(), given.rows.lie_side_by_side};

  if (kind == Kind::kNorm) return fold(machine, Norms{given, {reduce.order}}, shape);
  if (kComplexTypes.contains(reduce.dtype)) {
    return fold(machine, Totals<Complex<double>>{given, kind}, shape);
  }
  visit_widest(reduce.dtype, [&]<class T>(std::type_identity<T>) {
    if (kind < Kind::kMax) return fold(machine, Totals<T>{given, kind}, shape);
    const Contest contest{kind == Kind::kMax || kind == Kind::kPositionOfMax, false};
    fold(machine, Extremes<T>{given, contest, gives_position}, shape);
  });
}

void run(const Machine& machine, const PairDistances& distances, Operands operands) {
  const Operand& out = operands[PairDistances::kOut];
  const Operand& source = operands[PairDistances::kSource];
  if (source.count() == 0) return fill_operand(machine, out, 0);
  fold(machine,
       Distances{{distances.order}, Tensor<1>(out), Tensor<2>(source), source.dtype == DType::kF64},
       {out.count(), source.shape()[1]});
}

}  // namespace foothill::cuda
