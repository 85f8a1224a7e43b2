// The Copy primitive: every conversion, and every way through memory.
#include <cmath>

#include "internal/machines.h"

namespace foothill::test {
namespace {

using enum DType;

testing::AssertionResult copies(const Tensor& source, const Tensor& target) {
  return gives({Copy{}, target, {&source}}, target.holding(source),
               source.dtype() == target.dtype() ? Match::kBits : Match::kAnyNaN);
}

testing::AssertionResult converts(const Tensor& source, DType to) {
  return copies(source, Tensor::dense(to, source.shape()));
}

void expect_every_conversion(const Tensor& source) {
  for (const DType to : members(kElementTypes)) {
    if (!can_cast(source.dtype(), to)) continue;
    EXPECT_TRUE(converts(source, to));
  }
}

// The points half-way between the values of a 16-bit float, and their neighbours in `dtype`.
Tensor ties(DType narrow, DType dtype) {
  const Tensor values = Tensor::every_value(narrow);
  std::vector<Number> points;
  for (int64_t i = 0; i < values.count(); ++i) {
    const Exact value = values.get(i).real;
    if (!std::isfinite(value)) continue;
    const Exact tie = value + std::copysign(unit_in_last_place(narrow, value) / 2, value);
    const bool whole = kIntegers.contains(dtype);
    if (whole && (std::abs(tie) < 1 || std::abs(tie) > 0x1p64)) continue;
    const Exact step = whole ? 1 : unit_in_last_place(dtype, tie);
    points.insert(points.end(), {{tie - step}, {tie}, {tie + step}});
  }
  return {dtype, points};
}

TEST(Convert, EdgeValuesBetweenAllTypes) {
  for (const DType from : members(kElementTypes)) {
    expect_every_conversion(Tensor(from, edge_values(from)));
  }
}

TEST(Convert, RandomBitsBetweenAllTypesAtAwkwardLengths) {
  for (const DType from : members(kElementTypes)) {
    for (const int64_t length : awkward_lengths()) {
      expect_every_conversion(Tensor::dense(from, {length}));
      if (HasFailure()) return;
    }
  }
}

TEST(Convert, Every16BitValue) {
  for (const DType from : {kF16, kBF16, kI16, kU16}) {
    expect_every_conversion(Tensor::every_value(from));
  }
}

TEST(Convert, RoundsOnceAtEveryTieOfA16BitFloat) {
  for (const DType to : {kF16, kBF16}) {
    for (const DType from : {kF32, kF64, kI32, kU32, kI64, kU64}) {
      EXPECT_TRUE(converts(ties(to, from), to));
    }
  }
}

void expect_copies_between_all_layouts(DType from, DType to, const Dims& shape) {
  std::vector<Layout> sources = layouts_of(shape);
  for (size_t dim = 0; dim < shape.size(); ++dim) sources.push_back(repeating(shape, dim));
  for (const Layout& source_layout : sources) {
    const Tensor source(from, source_layout);
    for (const Layout& layout : layouts_of(shape)) ASSERT_TRUE(copies(source, Tensor(to, layout)));
  }
}

TEST(Copy, BetweenAllLayouts) {
  const std::vector<Dims> shapes{{},          {0, 3},          {70},      {5, 3},
                                 {3, 50},     {100, 2},        {16, 16},  {49, 67},
                                 {3, 17, 33}, {2, 3, 1, 2, 5}, {40, 2, 3}};
  for (const Dims& shape : shapes) {
    for (const DType dtype : {kU8, kF16, kF32, kI64, kC128}) {
      expect_copies_between_all_layouts(dtype, dtype, shape);
    }
    expect_copies_between_all_layouts(kI8, kF64, shape);
    expect_copies_between_all_layouts(kI64, kI16, shape);
  }
}

TEST(Copy, BetweenAllLayoutsInManyTiles) {
  expect_copies_between_all_layouts(kF32, kF32, {150, 261});
  expect_copies_between_all_layouts(kU8, kI32, {9001, 3});
  expect_copies_between_all_layouts(kBF16, kBF16, {2, 9001});
}

TEST(Copy, TransposesAroundEverySquareSize) {
  for (const DType dtype : {kU8, kF16, kF32, kI64, kC128}) {
    for (const int64_t rows : {2, 4, 7, 8, 9, 15, 16, 17, 33, 64, 129}) {
      for (const int64_t columns : {2, 3, 8, 15, 16, 17, 47, 48, 65, 128}) {
        const Dims shape{rows, columns};
        ASSERT_TRUE(copies(Tensor(dtype, column_major(shape)), Tensor::dense(dtype, shape)));
      }
    }
  }
}

TEST(Copy, InOrderKeepsTheLastOfElementsThatShareAnAddress) {
  for (const Dims& strides : {Dims{0, 1}, {1, 0}, {0, 0}, {1, 1}, {-3, 2}}) {
    const Tensor target(kI32, Layout{{90, 200}, strides});
    const Tensor source = Tensor::dense(kI32, target.shape());
    EXPECT_TRUE(gives({Copy{.ordered = true}, target, {&source}}, target.holding(source)));
  }
}

}  // namespace
}  // namespace foothill::test
