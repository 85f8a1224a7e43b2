// The Map primitive and its formulas.
#include <cmath>

#include "backend/cpu/execute.h"
#include "internal/machines.h"
#include "math/formula_list.h"

namespace foothill::test {
namespace {

using enum DType;

constexpr DTypeSet kRemainderTypes = kFloats | kIndexTypes;

// A double has over twice the digits of the narrower floats, so that a sum or a quotient that is
// rounded to a double first still rounds correctly to those.
Exact reference(const Map& map, Exact a, Exact b) {
  if (map.formula == Formula::kReciprocal) return 1 / static_cast<double>(a);
  if (kIntegers.contains(map.dtype)) {
    const auto divisor = static_cast<Int128>(b);
    return b == 0 ? a : static_cast<Exact>((static_cast<Int128>(a) % divisor + divisor) % divisor);
  }
  const auto divisor = static_cast<double>(b);
  const double rest = std::fmod(static_cast<double>(a), divisor);
  if (rest == 0) return std::copysign(0.0, divisor);
  return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

testing::AssertionResult maps(const Map& map, const Tensor& out,
                              const std::vector<const Tensor*>& inputs) {
  Tensor expected = out;
  for (int64_t i = 0; i < out.count(); ++i) {
    const auto operand = [&](const Tensor* input) {
      const Exact value = input->get(i).real;
      return input->dtype() == map.dtype ? value : rounded(map.dtype, value);
    };
    const Exact result = reference(map, operand(inputs.front()), operand(inputs.back()));
    expected.set(i, {out.dtype() == map.dtype ? result : rounded(map.dtype, result)});
  }
  return gives({map, out, inputs}, expected, Match::kAnyNaN);
}

testing::AssertionResult inverts(const Tensor& x) {
  return maps({Formula::kReciprocal, x.dtype()}, Tensor::dense(x.dtype(), x.shape()), {&x});
}

testing::AssertionResult divides(const Tensor& a, const Tensor& b) {
  return maps({Formula::kRemainder, a.dtype()}, Tensor::dense(a.dtype(), a.shape()), {&a, &b});
}

TEST(Map, HandlesAwkwardLengthsApartAndInPlace) {
  for (const DType dtype : members(kRemainderTypes)) {
    const Map remainder{Formula::kRemainder, dtype};
    for (const int64_t length : awkward_lengths()) {
      const Tensor a = Tensor::dense(dtype, {length});
      const Tensor b = Tensor::dense(dtype, {length});
      ASSERT_TRUE(divides(a, b));
      ASSERT_TRUE(maps(remainder, a, {&a, &b}));
      ASSERT_TRUE(maps(remainder, b, {&a, &b}));
      if (!kFloats.contains(dtype)) continue;
      ASSERT_TRUE(inverts(a));
      ASSERT_TRUE(maps({Formula::kReciprocal, dtype}, a, {&a}));
    }
  }
}

// Long enough for each thread to go through several distant sequences at once.
TEST(Map, HandlesLongRunsApartAndInPlace) {
  for (const DType dtype : {kF16, kBF16, kF32, kI64}) {
    const Tensor a = Tensor::dense(dtype, {300'001 / size_of(dtype) * 2});
    const Tensor b = Tensor(dtype, a.layout()).moderate();
    ASSERT_TRUE(divides(a, b));
    ASSERT_TRUE(maps({Formula::kRemainder, dtype}, a, {&a, &b}));
  }
}

TEST(Map, HandlesOperandsThatArePermutedAlikeOrNot) {
  const Map remainder{Formula::kRemainder, kF32};
  const Dims shape{30, 7, 101};
  const std::vector<Layout> layouts{Layout::row_major(shape),
                                    column_major(shape),
                                    {shape, {1, 3030, 30}},
                                    {shape, {-1, 3030, 30}}};
  for (const Layout& layout : layouts) {
    const Tensor a = Tensor(kF32, layout).moderate();
    const Tensor one_value = Tensor::constant(kF32, shape, {0.3L});
    ASSERT_TRUE(maps(remainder, a, {&a, &one_value}));
    for (const Layout& other : layouts) {
      const Tensor b = Tensor(kF32, other).moderate();
      ASSERT_TRUE(maps(remainder, Tensor(kF32, layout), {&a, &b}));
    }
  }
}

TEST(Map, HandlesAnyLayoutsBroadcastsAndCasts) {
  const Map remainder{Formula::kRemainder, kF32};
  for (const Dims& shape : {Dims{}, {7, 3}, {50, 67}, {3, 20, 17}, {3000, 2}, {9, 2100}}) {
    std::vector<Tensor> divisors{Tensor::constant(kF32, shape, {0.3L})};
    for (size_t dim = 0; dim < shape.size(); ++dim) {
      divisors.push_back(Tensor(dim == 0 ? kF32 : kI16, repeating(shape, dim)).moderate());
    }
    const std::vector<Layout> layouts = layouts_of(shape);
    for (size_t i = 0; i < layouts.size(); ++i) {
      const Tensor same = Tensor(kF32, layouts[i]).moderate();
      const Tensor other = Tensor(kF16, layouts[(i + 1) % layouts.size()]).moderate();
      for (const Tensor& divisor : divisors) {
        ASSERT_TRUE(maps(remainder, same, {&same, &divisor}));
        ASSERT_TRUE(maps(remainder, same, {&divisor, &other}));
        ASSERT_TRUE(maps(remainder, Tensor(kF64, layouts[i]), {&other, &same}));
      }
    }
  }
}

TEST(Reciprocal, IsCorrectlyRounded) {
  for (const DType dtype : members(kFloats)) {
    EXPECT_TRUE(inverts(Tensor(dtype, edge_values(dtype))));
    EXPECT_TRUE(inverts(kFloat16Types.contains(dtype) ? Tensor::every_value(dtype)
                                                      : Tensor::dense(dtype, {100'000})));
  }
}

// Some targets refine an estimate instead of dividing, and fall back a whole vector at a time.
TEST(Reciprocal, IsCorrectlyRoundedForEveryMantissaOfAFloat) {
  constexpr uint32_t kMantissas = 1U << 23U;
  std::vector<float> values(kMantissas);
  const auto value = [](uint32_t mantissa) { return same_bits<float>(0x3F800000U | mantissa); };
  cpu::ThreadPool pool(1);
  const View view{View::Storage::kArgument, kF32, 0, 0, Layout::row_major({kMantissas}), {}};
  Plan plan;
  plan.add(Map{Formula::kReciprocal, kF32}, view, view);
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    for (uint32_t i = 0; i < kMantissas; ++i) values[i] = value(i);
    cpu::Arena arena;
    cpu::execute({kernels, pool}, plan, {reinterpret_cast<std::byte*>(values.data())}, arena);
    uint32_t right = 0;
    while (right < kMantissas && values[right] == 1 / value(right)) ++right;
    EXPECT_EQ(right, kMantissas) << kernels.target;
  }
}

bool is_complex_reciprocal(DType dtype, Number z, Number got) {
  if (z.real == 0 && z.imag == 0) return got.real == HUGE_VALL && std::isnan(got.imag);
  if (std::isinf(z.real) || std::isinf(z.imag)) return got.real == 0 && got.imag == 0;
  if (std::isnan(z.real) || std::isnan(z.imag)) return std::isnan(got.real) && std::isnan(got.imag);
  const Exact square = z.real * z.real + z.imag * z.imag;
  const Exact larger = std::max(std::abs(z.real), std::abs(z.imag)) / square;
  const auto is_close = [&](Exact part, Exact exact) {
    return part == rounded(dtype, exact) ||
           std::abs(part - exact) <= 3 * unit_in_last_place(dtype, larger);
  };
  return is_close(got.real, z.real / square) && is_close(got.imag, -z.imag / square);
}

TEST(Reciprocal, OfAComplexNumberIsWithinThreeUnitsAndTheSameEverywhere) {
  for (const DType dtype : members(kComplexTypes)) {
    std::vector<Tensor> inputs{Tensor(dtype, edge_values(dtype)), Tensor::dense(dtype, {10'000})};
    for (const int64_t length : awkward_lengths()) {
      inputs.push_back(Tensor::dense(dtype, {length}).moderate());
    }
    for (const Tensor& z : inputs) {
      const Work work{Map{Formula::kReciprocal, dtype}, z, {&z}};
      const Tensor result = result_of(work);
      for (int64_t i = 0; i < z.count(); ++i) {
        ASSERT_TRUE(is_complex_reciprocal(dtype, z.get(i), result.get(i)))
            << name(dtype) << " " << z.get(i).real << " " << z.get(i).imag;
      }
      ASSERT_TRUE(gives(work, result, Match::kAnyNaN));
    }
  }
}

TEST(Remainder, OfEveryPairOfEdgeValues) {
  for (const DType dtype : members(kRemainderTypes)) {
    const std::vector<Number> edges = edge_values(dtype);
    const Tensor all(dtype, edges);
    // One special lane sends a whole vector down the slow path, so each pair also fills vectors.
    Tensor rows = Tensor::dense(dtype, {all.count(), 16});
    for (int64_t i = 0; i < rows.count(); ++i) rows.set(i, edges[i / 16]);
    for (const Number& edge : edges) {
      const Tensor repeated = Tensor::constant(dtype, all.shape(), edge);
      ASSERT_TRUE(divides(all, repeated));
      ASSERT_TRUE(divides(repeated, all));
      ASSERT_TRUE(divides(rows, Tensor::constant(dtype, rows.shape(), edge)));
    }
  }
}

TEST(Remainder, OfAndByEvery16BitValue) {
  for (const DType dtype : members(kFloat16Types)) {
    const Tensor all = Tensor::every_value(dtype);
    for (const Tensor& other :
         {Tensor::constant(dtype, all.shape(), {-3}), Tensor::constant(dtype, all.shape(), {0.1L}),
          Tensor::dense(dtype, all.shape())}) {
      EXPECT_TRUE(divides(all, other));
      EXPECT_TRUE(divides(other, all));
    }
  }
}

TEST(Remainder, OfRandomBitsWithHugeQuotients) {
  for (const DType dtype : {kF32, kF64, kI32, kI64}) {
    EXPECT_TRUE(divides(Tensor::dense(dtype, {20'000}), Tensor::dense(dtype, {20'000})));
  }
}

// Here a rounded quotient's floor is most often wrong. Neighbours have quotients of one size, so
// that whole vectors stay on the fast path or leave it.
TEST(Remainder, NextToMultiplesOfTheDivisor) {
  constexpr int64_t kPerSize = 512;
  constexpr int kSizes = 62;
  Dice dice;
  for (const DType dtype : {kF32, kF64, kI32, kI64}) {
    Tensor a = Tensor::dense(dtype, {kSizes * kPerSize});
    Tensor b = Tensor(a).moderate();
    for (int64_t i = 0; i < a.count(); ++i) {
      const int64_t size = int64_t{1} << (i / kPerSize);
      const bool whole = kIntegers.contains(dtype);
      if (whole) b.set(i, {static_cast<Exact>(dice.between(-size, size) >> dice.below(40))});
      const Exact divisor = b.get(i).real;
      const auto any = static_cast<Exact>(dice.between(-size, size));
      const Exact multiple = (whole && divisor != 0 ? std::trunc(any / divisor) : any) * divisor;
      a.set(i,
            {multiple + dice.between(-1, 1) * (whole ? 1 : unit_in_last_place(dtype, multiple))});
    }
    EXPECT_TRUE(divides(a, b));
  }
}

}  // namespace
}  // namespace foothill::test
