// The ScaleSlices primitive, which Renorm is made of.
#include <algorithm>
#include <cmath>

#include "internal/machines.h"

namespace foothill::test {
namespace {

using enum DType;

// Which slice along `dim` a row-major position is in.
struct Slicing {
  Slicing(const Dims& shape, size_t dim) : count(shape[dim]) {
    for (size_t inner = dim + 1; inner < shape.size(); ++inner) run *= shape[inner];
  }
  int64_t of(int64_t position) const { return position / run % count; }

  int64_t count;
  int64_t run = 1;
};

std::vector<Exact> norms_of(const Tensor& in, size_t dim, int p) {
  const Slicing slicing(in.shape(), dim);
  std::vector<Exact> norms(slicing.count);
  for (int64_t i = 0; i < in.count(); ++i) {
    const Exact size = std::abs(in.get(i).real);
    Exact term = size > 0 ? 1 : size;
    for (int power = 0; power < p; ++power) term *= size;
    norms[slicing.of(i)] += term;
  }
  for (Exact& norm : norms) {
    if (p > 1) norm = p == 2 ? std::sqrt(norm) : std::cbrt(norm);
  }
  return norms;
}

// Whether scaled slices are within a unit of the exact product, the others keep their bits, and
// every machine agrees.
testing::AssertionResult limits(const Tensor& in, const Tensor& out, const ScaleSlices& scale) {
  const Work work{scale, out, {&in}};
  const Slicing slicing(in.shape(), scale.dim);
  const std::vector<Exact> norms = norms_of(in, scale.dim, scale.limit.p);
  Tensor expected = result_of(work);
  bool makes_nan = false;
  for (int64_t i = 0; i < in.count(); ++i) {
    const Exact norm = norms[slicing.of(i)];
    if (!(norm > scale.limit.max_norm)) {
      expected.assign(i, in, i);
      continue;
    }
    const Exact exact = in.get(i).real * (scale.limit.max_norm / norm);
    const Exact got = expected.get(i).real;
    makes_nan = makes_nan || std::isnan(exact);
    if (same_number(got, rounded(in.dtype(), exact))) continue;
    if (std::abs(got - exact) <= unit_in_last_place(in.dtype(), exact)) continue;
    return testing::AssertionFailure()
           << in.description() << ", dim " << scale.dim << ", p " << scale.limit.p << ": " << got
           << " at " << i << ", not " << exact;
  }
  return gives(work, expected, makes_nan ? Match::kAnyNaN : Match::kBits);
}

// With a limit that some of the slices exceed.
testing::AssertionResult limits_some(const Tensor& in, const Tensor& out, size_t dim, int p) {
  std::vector<Exact> norms = norms_of(in, dim, p);
  std::sort(norms.begin(), norms.end());
  const auto limit = static_cast<double>(norms[norms.size() / 2] * 0.9999L);
  return limits(in, out, {dim, {p, limit}});
}

TEST(ScaleSlices, EveryOrderAlongRowsAndColumnsOfAwkwardLengths) {
  for (const DType dtype : members(kFloatsUpTo32)) {
    for (const int64_t length : awkward_lengths()) {
      if (length == 0) continue;
      Tensor in = Tensor::dense(dtype, {5, length}).moderate();
      for (int64_t i = 1; i < in.count(); i += 7) in.set(i, {0});
      for (int p = 0; p <= 3; ++p) {
        ASSERT_TRUE(limits_some(in, Tensor::dense(dtype, in.shape()), 0, p));
        ASSERT_TRUE(limits_some(in, in, 1, p));
      }
    }
  }
}

TEST(ScaleSlices, AlongEveryDimensionOfEveryLayout) {
  for (const Dims& shape : {Dims{40}, {3, 4, 5}, {35, 50}, {3, 40, 33}, {300, 2, 3}}) {
    const std::vector<Layout> layouts = layouts_of(shape);
    for (size_t dim = 0; dim < shape.size(); ++dim) {
      for (size_t i = 0; i < layouts.size(); ++i) {
        const DType dtype = i % 2 == dim % 2 ? kF32 : kF16;
        const Tensor in = Tensor(dtype, layouts[i]).moderate();
        const Tensor out(dtype, layouts[(i + 1) % layouts.size()]);
        ASSERT_TRUE(limits_some(in, in, dim, 2));
        ASSERT_TRUE(limits_some(in, out, dim, 1));
        ASSERT_TRUE(limits_some(Tensor(dtype, repeating(shape, 0)).moderate(), out, dim, 3));
      }
    }
  }
}

// Rounding to f32 hides most differences between sums. So this finds the two neighbouring limits
// between which one element's rounding flips: there, the last bit of its slice's sum shows.
testing::AssertionResult sums_alike(const Tensor& in, size_t dim, int p, int64_t position) {
  const auto work = [&](double limit) { return Work{ScaleSlices{dim, {p, limit}}, in, {&in}}; };
  const auto scaled = [&](double limit) { return result_of(work(limit)).get(position).real; };
  double low = 0.25;
  double high = low * (1 + 0x1p-21);
  const Exact at_low = scaled(low);
  if (scaled(high) == at_low) return testing::AssertionFailure() << "the limit has no effect";
  while (std::nextafter(low, high) < high) {
    const double middle = (low + high) / 2;
    (scaled(middle) == at_low ? low : high) = middle;
  }
  const testing::AssertionResult below = gives(work(low), result_of(work(low)));
  return below ? gives(work(high), result_of(work(high))) : below;
}

TEST(ScaleSlices, AddsInTheSameOrderEverywhere) {
  for (const Dims& shape : {Dims{3, 45}, {9, 1001}, {2, 150'001}, {40'001, 5}, {700, 301}}) {
    const Tensor in = Tensor::dense(kF32, shape).moderate();
    for (const size_t dim : {0, 1}) {
      EXPECT_TRUE(sums_alike(in, dim, 2, 0));
      EXPECT_TRUE(sums_alike(in, dim, 2, in.count() - 1));
    }
  }
}

TEST(ScaleSlices, LargeTensorsHoweverThreadsShareTheWork) {
  for (const Dims& shape : {Dims{1, 100'003}, {3, 40'001}, {30'001, 3}, {300, 301}, {90, 20, 70}}) {
    const Tensor in = Tensor::dense(kF32, shape).moderate();
    for (size_t dim = 0; dim < shape.size(); ++dim) {
      ASSERT_TRUE(limits_some(in, in, dim, 2));
      ASSERT_TRUE(limits_some(in, Tensor(kF32, column_major(shape)), dim, 3));
    }
  }
}

TEST(ScaleSlices, NeitherOverflowsNorUnderflowsNorLosesSmallTerms) {
  for (const Exact scale : {0x1p126L, 0x1p-140L}) {
    Tensor in = Tensor::dense(kF32, {40, 41}).moderate();
    for (int64_t i = 0; i < in.count(); ++i) in.set(i, {in.get(i).real * scale});
    for (int p = 1; p <= 3; ++p) {
      for (const size_t dim : {0, 1}) EXPECT_TRUE(limits_some(in, in, dim, p));
    }
  }
  std::vector<Number> terms(10'000, {0x1p-25L});
  terms[0] = {1};
  const Tensor in = Tensor::dense(kF32, {1, 10'000}).holding(Tensor(kF32, terms));
  EXPECT_TRUE(limits(in, in, {0, {1, 1.0}}));
}

TEST(ScaleSlices, LeavesSlicesWithANaNOrWithinTheLimitUntouched) {
  for (const DType dtype : members(kFloatsUpTo32)) {
    // About one random pattern in 256, or in 32 for f16, is a NaN.
    Tensor in = Tensor::dense(dtype, {70, 37});
    for (int64_t i = 0; i < in.count(); ++i) {
      if (std::isinf(in.get(i).real)) in.set(i, {-0.0L});
    }
    for (int p = 0; p <= 3; ++p) {
      for (const double limit : {0.0, 1.5, HUGE_VAL}) {
        EXPECT_TRUE(limits(in, in, {0, {p, limit}}));
        EXPECT_TRUE(limits(in, Tensor::dense(dtype, in.shape()), {1, {p, limit}}));
      }
    }
  }
}

TEST(ScaleSlices, EveryValueOfA16BitFloat) {
  for (const DType dtype : members(kFloat16Types)) {
    const Tensor in = Tensor::dense(dtype, {1024, 64}).holding(Tensor::every_value(dtype));
    EXPECT_TRUE(limits(in, in, {0, {2, 0.7}}));
    const Tensor singly = Tensor::every_value(dtype);
    EXPECT_TRUE(limits(singly, singly, {0, {1, 0.7}}));
  }
}

TEST(ScaleSlices, OfAnEmptyTensorTouchNothing) {
  const Tensor empty = Tensor::dense(kF32, {3, 0});
  for (const size_t dim : {0, 1}) EXPECT_TRUE(limits(empty, empty, {dim, {2, 1.0}}));
}

}  // namespace
}  // namespace foothill::test
