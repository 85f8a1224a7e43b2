// A team takes a row in several passes. Only the first one reads from the GPU's memory, as long as
// the row stays in cache.
#include <cmath>

#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/rows.cuh"
#include "backend/cuda/kernels/teams.cuh"
#include "backend/cuda/temporary.h"
#include "math/lanes.h"

namespace foothill::cuda {
namespace {

using Kind = Normalize::Kind;

enum : uint8_t { kSource, kOut, kWeight, kBias };

// One number for each row, in row-major order whatever the operand's shape.
struct Statistic {
  explicit Statistic(const Operand& operand) : elements(operand) {
    if (operand)
      rows = Locator<1>(nest_over(operand.shape(), Order::kRowMajor, {*operand.strides()}));
  }

  template <class T>
  __device__ void write(int64_t row, T value) const {
    if (elements) elements.write(rows.offsets(row)[0], value);
  }

  Elements elements;
  Locator<1> rows;
};

struct NormalizedRows {
  static constexpr int kMaxThreads = 512;

  struct Row {
    int64_t number;
    Quads<4>::Starts starts;
    int64_t quads;  // None for a team that has no row.
  };

  Normalize normalize;
  Elements source;
  Elements out;
  Rows<4> rows;
  Teams teams;

  __device__ Row row_of(int64_t block) const {
    const int64_t number = teams.job(block);
    if (number >= rows.count) return {};
    return {number, rows.starts.offsets(number), rows.quads.count()};
  }

  // Calls visit(place, the source's elements there) for this member's quads.
  template <class T, class Visit>
  __device__ void pass(const Row& row, const Visit& visit) const {
    for (int64_t quad = teams.member(); quad < row.quads; quad += teams.size) {
      const Place<4> place = rows.quads.at(quad, row.starts);
      visit(place, place.read<T>(source, kSource));
    }
  }

  template <class T, class Term>
  __device__ double sum_of(const Row& row, const Term& term) const {
    double sum = 0;
    pass<T>(row, [&](const Place<4>& place, const Quad<T>& x) {
      decltype(term(x[0])) own = 0;
      place.for_each([&](int i) { own += term(x[i]); });
      sum += own;
    });
    return teams.reduce(sum, 0.0, [](double a, double b) { return a + b; });
  }
};

template <class T>
struct Softmax : NormalizedRows {
  static constexpr int kEnoughBlocks = 2;

  __device__ void operator()(int64_t block) const {
    const Row row = row_of(block);
    // What a NaN makes of it does not matter, since the sum will be a NaN.
    const auto larger = [](T a, T b) { return b > a ? b : a; };
    T top = -math::kInfinity<T>;
    pass<T>(row, [&](const Place<4>& place, const Quad<T>& x) {
      place.for_each([&](int i) { top = larger(top, x[i]); });
    });
    top = teams.reduce(top, -math::kInfinity<T>, larger);
    const double sum = sum_of<T>(row, [&](T x) { return std::exp(x - top); });

    const bool gives_logarithms = normalize.kind == Kind::kLogSoftmax;
    const auto by_sum = static_cast<T>(gives_logarithms ? std::log(sum) : 1 / sum);
    pass<T>(row, [&](const Place<4>& place, Quad<T> x) {
      FOOTHILL_UNROLL
      for (T& each : x)
        each = gives_logarithms ? each - top - by_sum : std::exp(each - top) * by_sum;
      place.write(out, kOut, x);
    });
  }
};

template <class T>
struct Standardise : NormalizedRows {
  Elements weight;
  Elements bias;
  Statistic means;
  Statistic rstds;

  __device__ void operator()(int64_t block) const {
    const Row row = row_of(block);
    const auto count = static_cast<double>(rows.length);
    double mean = 0;
    double correction = 0;  // For what a sum of doubles has lost.
    if (normalize.kind == Kind::kStandard) {
      mean = sum_of<T>(row, [](double x) { return x; }) / count;
      if constexpr (sizeof(T) == 8) {
        correction = sum_of<T>(row, [&](double x) { return x - mean; }) / count;
      }
    }
    const auto centred = [&](double x) {
      return sizeof(T) == 8 ? x - mean - correction : x - mean;
    };
    const double squares = sum_of<T>(row, [&](double x) { return centred(x) * centred(x); });
    const double rstd = 1 / std::sqrt(squares / count + normalize.epsilon);
    if (row.quads > 0 && teams.member() == 0) {
      means.write(row.number, static_cast<T>(std::isfinite(mean) ? mean + correction : mean));
      rstds.write(row.number, static_cast<T>(rstd));
    }

    pass<T>(row, [&](const Place<4>& place, Quad<T> x) {
      // Adding -0 changes nothing, not even a zero's sign.
      const Quad<T> factors = weight ? place.read<T>(weight, kWeight) : Quad<T>{1, 1, 1, 1};
      const Quad<T> shifts = bias ? place.read<T>(bias, kBias) : Quad<T>{-0.0, -0.0, -0.0, -0.0};
      FOOTHILL_UNROLL
      for (int i = 0; i < kQuad; ++i) {
        x[i] = static_cast<T>(centred(x[i]) * rstd) * factors[i] + shifts[i];
      }
      place.write(out, kOut, x);
    });
  }
};

}  // namespace

void run(const Machine& machine, const Normalize& normalize, Operands operands) {
  const Operand& source = operands[Normalize::kSource];
  const Operand& out = operands[Normalize::kOut];
  const Operand& weight = operands[Normalize::kWeight];
  const Operand& bias = operands[Normalize::kBias];
  if (source.count() == 0) {
    fill_operand(machine, operands[Normalize::kMean], math::kNaN<double>);
    return fill_operand(machine, operands[Normalize::kRstd], math::kNaN<double>);
  }
  const auto nest = [&](size_t begin, size_t end, Order order) {
    return nest_over(source.shape(), begin, end, order,
                     {*source.strides(), *out.strides(), strides_of(weight), strides_of(bias)});
  };
  const size_t first = source.rank() - normalize.row_rank;
  const Rows<4> rows(nest(0, first, Order::kRowMajor),
                     nest(first, source.rank(), Order::kOfMemory));
  const Teams teams = Teams::for_rows(rows.count, ceil_div(rows.quads.count(), 2),
                                      rows.lie_side_by_side, NormalizedRows::kMaxThreads);
  const NormalizedRows given{normalize, Elements(source), Elements(out), rows, teams};
  const Grid grid = teams.grid<double>(teams.blocks_for(rows.count));
  visit_computed(source.dtype, [&]<class T>(std::type_identity<T>) {
    if (normalize.kind <= Kind::kLogSoftmax) return launch(machine, grid, Softmax<T>{given});
    launch(machine, grid,
           Standardise<T>{given, Elements(weight), Elements(bias),
                          Statistic(operands[Normalize::kMean]),
                          Statistic(operands[Normalize::kRstd])});
  });
}

}  // namespace foothill::cuda
