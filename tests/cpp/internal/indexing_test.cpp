// The primitives that follow indices: Gather, Scatter and ScatterSlices.
#include <utility>

#include "internal/machines.h"

namespace foothill::test {
namespace {

using enum DType;
using math::Combine;

constexpr DTypeSet kOneOfEachSize{kU8, kF16, kF32, kI64, kC128};
constexpr Combine kCombines[] = {Combine::kReplace, Combine::kAdd, Combine::kMultiply};

// Each element is below its limit; the limits repeat along the elements.
Tensor indices(DType dtype, const Layout& layout, const Dims& limits) {
  Tensor index(dtype, layout);
  Dice dice;
  for (int64_t i = 0; i < index.count(); ++i) {
    index.set(i, {static_cast<Exact>(dice.below(limits[i % limits.size()]))});
  }
  return index;
}

DType alternating_index_type(size_t turn) { return turn % 2 == 0 ? kI32 : kI64; }

testing::AssertionResult gathers(const Tensor& table, const Tensor& index, const Layout& layout) {
  const Tensor out(table.dtype(), layout);
  Tensor expected = out;
  for (int64_t i = 0; i < out.count(); ++i) expected.assign(i, table, index.integer(i));
  return gives({Gather{}, out, {&table, &index}}, expected);
}

TEST(Gather, EverySizeAndIndexTypeAtAwkwardLengths) {
  for (const DType dtype : members(kOneOfEachSize)) {
    const Tensor table = Tensor::dense(dtype, {7});
    for (const DType index_type : members(kIndexTypes)) {
      for (const int64_t length : awkward_lengths()) {
        const Layout layout = Layout::row_major({length});
        ASSERT_TRUE(gathers(table, indices(index_type, layout, {7}), layout));
      }
    }
  }
}

TEST(Gather, ReadsAnyTableAsFlat) {
  const std::vector<Layout> outs = layouts_of({70, 301});
  size_t turn = 0;
  for (const Dims& shape : {Dims{}, {50}, {7, 1, 5, 3}, Dims(11, 2), {500, 301}}) {
    std::vector<Layout> tables = layouts_of(shape);
    if (!shape.empty()) tables.push_back(repeating(shape, 0));
    for (const Layout& layout : tables) {
      ++turn;
      const Tensor index =
          indices(alternating_index_type(turn), outs[turn % 3], {element_count(shape)});
      ASSERT_TRUE(gathers(Tensor(kF32, layout), index, outs[turn % outs.size()]));
    }
  }
}

Number combined(Combine how, DType dtype, Number old, Number value) {
  const bool adds = how == Combine::kAdd;
  if (category(dtype) <= Category::kInteger) {
    const auto a = static_cast<uint64_t>(static_cast<Int128>(old.real));
    const auto b = static_cast<uint64_t>(static_cast<Int128>(value.real));
    return {static_cast<Exact>(adds ? a + b : a * b)};
  }
  const auto sum = [](Exact a, Exact b) { return static_cast<double>(a) + static_cast<double>(b); };
  const auto product = [&](Exact a, Exact b) {
    return static_cast<double>(rounded(dtype, static_cast<double>(a) * static_cast<double>(b)));
  };
  if (adds) return {sum(old.real, value.real), sum(old.imag, value.imag)};
  if (kFloats.contains(dtype)) return {product(old.real, value.real)};
  return {product(old.real, value.real) - product(old.imag, value.imag),
          product(old.real, value.imag) + product(old.imag, value.real)};
}

testing::AssertionResult scatters(const Scatter& scatter, const Tensor& base, const Tensor& index,
                                  const Tensor& updates, const Tensor& out,
                                  Match match = Match::kAnyNaN) {
  Tensor expected = out.holding(base);
  Tensor totals = Tensor::dense(computed(out.dtype()), out.shape());
  std::vector<bool> named(out.count());
  // The row-major position in the output of each update, but for its index.
  Layout lines{index.shape(), Layout::row_major(out.shape()).strides};
  const int64_t step = std::exchange(lines.strides[scatter.dim], 0);
  const std::vector<int64_t> starts = offsets_of(lines);
  for (int64_t i = 0; i < index.count(); ++i) {
    const int64_t target = starts[i] + index.integer(i) * step;
    if (scatter.combine == Combine::kReplace) {
      expected.assign(target, updates, i);
      continue;
    }
    const Number old = (named[target] ? totals : base).get(target);
    named[target] = true;
    totals.set(target, combined(scatter.combine, totals.dtype(), old, updates.get(i)));
    expected.assign(target, totals, target);
  }
  return gives({scatter, out, {&base, &index, &updates}}, expected,
               scatter.combine == Combine::kReplace ? Match::kBits : match)
         << " (dim " << scatter.dim << ", combine " << static_cast<int>(scatter.combine) << ")";
}

struct Geometry {
  Dims out;
  Dims index;
  size_t dim;

  Tensor indices_in(DType dtype, const Layout& layout) const {
    return indices(dtype, layout, {out[dim]});
  }
};

TEST(Scatter, CombinesEveryTypeInRowMajorOrder) {
  size_t turn = 0;
  for (const DType dtype : members(kBoolType | kCommonIntegers | kFloats | kComplexTypes)) {
    for (const Geometry& shapes : {Geometry{{9}, {20}, 0},
                                   {{6, 70}, {9, 67}, 0},
                                   {{5, 33}, {4, 65}, 1},
                                   {{3, 200}, {3, 5}, 1},
                                   {{4, 3}, {0, 3}, 0}}) {
      const Tensor base = Tensor::dense(dtype, shapes.out).moderate();
      const Tensor updates = Tensor::dense(dtype, shapes.index).moderate();
      for (const Combine how : kCombines) {
        const Tensor index = shapes.indices_in(alternating_index_type(++turn), updates.layout());
        ASSERT_TRUE(scatters({shapes.dim, how}, base, index, updates, base));
        if (index.count() == 0) continue;
        const Tensor value = Tensor::constant(how == Combine::kReplace ? dtype : computed(dtype),
                                              shapes.index, {1.1L, 0.5L});
        ASSERT_TRUE(scatters({shapes.dim, how}, base, index, value, Tensor(dtype, base.layout())));
      }
    }
  }
}

TEST(Scatter, AlongEveryDimensionOfEveryLayout) {
  const Dims shape{5, 18, 35};
  const Dims index_shape{4, 17, 34};
  const Tensor base = Tensor::dense(kF32, shape).moderate();
  size_t turn = 0;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    std::vector<Layout> layouts = layouts_of(index_shape);
    for (size_t along = 0; along < 3; ++along) layouts.push_back(repeating(index_shape, along));
    for (const Layout& out_layout : layouts_of(shape)) {
      for (const Layout& layout : layouts) {
        const DType dtype = ++turn % 4 == 0 ? kBF16 : kF32;
        const Tensor index = indices(alternating_index_type(turn / 4), layout, {shape[dim]});
        const Tensor updates = Tensor(dtype, layouts[turn % 7]).moderate();
        ASSERT_TRUE(scatters({dim, kCombines[turn / 2 % 3]},
                             Tensor(dtype, base.layout()).holding(base), index, updates,
                             Tensor(dtype, out_layout)));
      }
    }
  }
}

TEST(Scatter, KeepsTheOrderWhenThreadsShareLargeOutputs) {
  for (const Geometry& shapes : {Geometry{{300'000}, {60'000}, 0},
                                 {{300'000}, {20'000}, 0},
                                 {{50}, {40'000}, 0},
                                 {{100'000, 3}, {20'000, 3}, 0},
                                 {{1100, 170}, {300, 170}, 0},
                                 {{1100, 170}, {100, 170}, 0},
                                 {{200, 500}, {199, 300}, 1}}) {
    for (const DType dtype : {kF32, kF16}) {
      const Tensor base = Tensor::dense(dtype, shapes.out).moderate();
      const Tensor updates = Tensor::dense(dtype, shapes.index).moderate();
      const Tensor index = shapes.indices_in(kI64, updates.layout());
      ASSERT_TRUE(scatters({shapes.dim, Combine::kReplace}, base, index, updates, base));
      ASSERT_TRUE(scatters({shapes.dim, Combine::kAdd}, base, index, updates, base));
      if (shapes.index.size() == 1) continue;
      const Tensor expanded = shapes.indices_in(kI32, repeating(shapes.index, 1 - shapes.dim));
      ASSERT_TRUE(scatters({shapes.dim, Combine::kAdd}, base, expanded, updates, base));
    }
  }
}

TEST(Scatter, KeepsTheOrderWhenThreadsShareOneLongLine) {
  // Long enough to be shared; sparse for the first, and dense enough to be widened whole for f16.
  for (const auto& [dtype, count] : {std::pair{kC128, 40'000}, {kF16, 280'000}}) {
    const int64_t length = 8'500'000 / size_of(computed(dtype));
    const Tensor base = Tensor::dense(dtype, {length}).moderate();
    const Tensor updates = Tensor::dense(dtype, {count}).moderate();
    const Tensor index = indices(kI32, updates.layout(), {length});
    ASSERT_TRUE(scatters({0, Combine::kAdd}, base, index, updates, base));
  }
}

TEST(Scatter, HandlesBatchesOfTinyBlocks) {
  for (const Geometry& shapes : {Geometry{{3000, 2, 2}, {3000, 2, 2}, 1},
                                 {{3000, 3, 5}, {2999, 4, 5}, 1},
                                 {{3000, 3}, {3000, 3}, 1},
                                 {{3000, 100}, {3000, 1}, 1}}) {
    for (const DType dtype : {kF32, kBF16}) {
      const Tensor base = Tensor::dense(dtype, shapes.out).moderate();
      const Tensor updates = Tensor::dense(dtype, shapes.index).moderate();
      const Tensor index = shapes.indices_in(kI64, updates.layout());
      ASSERT_TRUE(scatters({shapes.dim, Combine::kAdd}, base, index, updates, base));
    }
  }
}

TEST(Scatter, KeepsTheBitsOfNaNsThatNoIndexNames) {
  for (const DType dtype : members(kFloat16Types)) {
    const Tensor base = Tensor::every_value(dtype);
    // The first 30,000 patterns are finite.
    const Tensor index = indices(kI32, Layout::row_major({20'000}), {30'000});
    const Tensor updates = Tensor::dense(dtype, index.shape()).moderate();
    EXPECT_TRUE(scatters({0, Combine::kAdd}, base, index, updates, base, Match::kBits));
  }
}

struct Slices {
  Dims out;
  Dims tuples;
  size_t depth;

  Dims index_shape() const {
    Dims shape = tuples;
    shape.push_back(static_cast<int64_t>(depth));
    return shape;
  }
  Dims update_shape() const {
    Dims shape = tuples;
    shape.append(std::span(out).subspan(depth));
    return shape;
  }
  Tensor indices_in(DType dtype, const Layout& layout) const {
    return indices(dtype, layout, Dims(std::span(out).first(depth)));
  }
};

testing::AssertionResult scatters_slices(const Slices& shapes, const Tensor& base,
                                         const Tensor& index, const Tensor& updates,
                                         const Tensor& out) {
  Tensor expected = out.holding(base);
  const int64_t length = element_count(Dims(std::span(shapes.out).subspan(shapes.depth)));
  for (int64_t tuple = 0, component = 0; tuple < element_count(shapes.tuples); ++tuple) {
    int64_t slot = 0;
    for (size_t d = 0; d < shapes.depth; ++d) {
      slot = slot * shapes.out[d] + index.integer(component++);
    }
    for (int64_t i = 0; i < length; ++i) {
      expected.assign(slot * length + i, updates, tuple * length + i);
    }
  }
  return gives({ScatterSlices{}, out, {&base, &index, &updates}}, expected);
}

TEST(ScatterSlices, TheLastDuplicateWinsWholeInEveryLayout) {
  size_t turn = 0;
  for (const Slices& shapes : {Slices{{4, 5}, {}, 1},
                               {{4, 5}, {3}, 0},
                               {{4, 5}, {0}, 1},
                               {{4, 0}, {3}, 1},
                               {{4, 5, 6}, {7, 90}, 3},
                               {{4, 5, 3, 2}, {30}, 2},
                               {{3, 40, 30}, {5}, 1},
                               {{70, 1100}, {2}, 1},
                               {{8, 9, 1030}, {50}, 2},
                               {{2, 20'000}, {3}, 1},
                               {{200, 150}, {70'000}, 2},
                               {{900, 16}, {5000}, 1}}) {
    const std::vector<Layout> outs = layouts_of(shapes.out);
    const std::vector<Layout> tuples = layouts_of(shapes.index_shape());
    const std::vector<Layout> sources = layouts_of(shapes.update_shape());
    for (size_t i = 0; i < outs.size(); ++i) {
      const DType dtype = members({kBool, kF16, kF32})[++turn % 3];
      const Tensor out(dtype, outs[i]);
      const Tensor index = shapes.indices_in(alternating_index_type(turn), tuples[i % 5]);
      const Tensor updates(dtype, sources[2 * i % 5]);
      ASSERT_TRUE(scatters_slices(shapes, out, index, updates, out));
      ASSERT_TRUE(scatters_slices(shapes, Tensor(dtype, outs[3 * i % 5]), index, updates, out));
    }
  }
}

// Enough points, in a large enough output, to be sorted in several batches into several regions.
TEST(ScatterSlices, TheLastDuplicateWinsAmongPointsThatAreSorted) {
  size_t turn = 0;
  for (const DType dtype : members(kOneOfEachSize)) {
    const int64_t rows = 1100 / size_of(dtype);
    for (const Slices& shapes : {Slices{{rows * 1001}, {40'003}, 1},
                                 {{rows, 1001}, {3, 13'001}, 2},
                                 {{rows, 7, 143}, {20'001}, 3}}) {
      const Tensor index = shapes.indices_in(alternating_index_type(++turn),
                                             Layout::row_major(shapes.index_shape()));
      const Tensor updates = Tensor::dense(dtype, shapes.update_shape());
      const Tensor base = Tensor::dense(dtype, shapes.out);
      ASSERT_TRUE(scatters_slices(shapes, base, index, updates, Tensor::dense(dtype, shapes.out)));
    }
  }
}

// Spoils one index in every way, and then a later one, which must not be the one reported.
void expect_faults(const Work& work, Tensor& index, int64_t limit) {
  const int64_t first = index.count() / 2;
  const int64_t lowest = index.dtype() == kI32 ? INT32_MIN : INT64_MIN;
  // As an int64, this is 0 if only its low half is looked at.
  const int64_t huge = index.dtype() == kI32 ? INT32_MAX : int64_t{1} << 32;
  std::string cause;
  for (const int64_t bad : {limit, int64_t{-1}, lowest, huge}) {
    index.set(first, {static_cast<Exact>(bad)});
    cause = to_string(coordinates_of(first, index.shape())) + " is " + std::to_string(bad) +
            ", outside the valid range [0, " + std::to_string(limit) + ")";
    EXPECT_TRUE(faults(work, cause));
  }
  index.set(index.count() - 1, {-2});
  EXPECT_TRUE(faults(work, cause));
}

TEST(BadIndices, AreReportedByGather) {
  for (const DType index_type : members(kIndexTypes)) {
    for (const Layout& layout :
         {Layout::row_major({6, 5}), column_major({6, 5}), Layout::row_major({200'000})}) {
      const Tensor table(kF32, layout);
      const Tensor out = Tensor::dense(kF32, {90, 201});
      Tensor index = indices(index_type, out.layout(), {table.count()});
      expect_faults({Gather{}, out, {&table, &index}}, index, table.count());
    }
  }
}

TEST(BadIndices, AreReportedByScatter) {
  size_t turn = 0;
  for (const Geometry& shapes : {Geometry{{9}, {20}, 0},
                                 {{300'000}, {20'000}, 0},
                                 {{6, 70}, {9, 67}, 0},
                                 {{200, 3}, {5, 3}, 0}}) {
    for (const DType dtype : {kF32, kF16}) {
      for (const Layout& layout : {layouts_of(shapes.out)[0], layouts_of(shapes.out)[2]}) {
        const Tensor out(dtype, layout);
        const Tensor updates = Tensor::dense(dtype, shapes.index);
        Tensor index = shapes.indices_in(alternating_index_type(++turn), updates.layout());
        expect_faults({Scatter{shapes.dim, Combine::kAdd}, out, {&out, &index, &updates}}, index,
                      shapes.out[shapes.dim]);
      }
    }
  }
}

TEST(BadIndices, AreReportedByScatterSlices) {
  for (const DType index_type : members(kIndexTypes)) {
    for (const Slices& shapes :
         {Slices{{5, 5}, {9}, 2}, {{5, 300}, {9}, 1}, {{5, 0}, {9}, 1}, {{90, 8}, {9000}, 1}}) {
      const Tensor out = Tensor::dense(kF32, shapes.out);
      const Tensor updates = Tensor::dense(kF32, shapes.update_shape());
      Tensor index = shapes.indices_in(index_type, Layout::row_major(shapes.index_shape()));
      expect_faults({ScatterSlices{}, out, {&out, &index, &updates}}, index, shapes.out[0]);
    }
  }
}

TEST(BadIndices, AreReportedAmongPointsThatAreSorted) {
  const Slices shapes{{300, 300}, {40'000}, 2};
  const Tensor base = Tensor::dense(kF32, shapes.out);
  const Tensor out = Tensor::dense(kF32, shapes.out);
  const Tensor updates = Tensor::dense(kF32, shapes.update_shape());
  for (const DType index_type : members(kIndexTypes)) {
    Tensor index = shapes.indices_in(index_type, Layout::row_major(shapes.index_shape()));
    expect_faults({ScatterSlices{}, out, {&base, &index, &updates}}, index, shapes.out[0]);
  }
}

TEST(BadIndices, AreAllThereAreForAnEmptyTensor) {
  const Tensor empty = Tensor::dense(kF32, {0});
  const Tensor one = Tensor::dense(kF32, {1});
  const Tensor index(kI64, {Number{0}});
  const Tensor tuples = Tensor::dense(kI64, {1, 1}).holding(index);
  EXPECT_TRUE(faults({Gather{}, one, {&empty, &index}}, "[0, 0)"));
  EXPECT_TRUE(faults({Scatter{0, Combine::kAdd}, empty, {&empty, &index, &one}}, "[0, 0)"));
  EXPECT_TRUE(faults({ScatterSlices{}, empty, {&empty, &tuples, &one}}, "[0, 0)"));
}

}  // namespace
}  // namespace foothill::test
