// Index arithmetic: shapes, loop nests, overlap and division, each against brute force.
#include <gtest/gtest.h>

#include <algorithm>

#include "base/axes.h"
#include "base/overlap.h"
#include "internal/tensor.h"
#include "math/divider.h"

namespace foothill::test {
namespace {

using Numbers = std::vector<int64_t>;

constexpr uintptr_t kBase = 1 << 20;

Numbers walk(const Axes& axes, size_t operand) {
  Numbers offsets;
  Odometer stepped(axes);
  for (int64_t i = 0; i < iteration_count(axes); ++i, stepped.advance()) {
    offsets.push_back(stepped.offset(operand));
    EXPECT_EQ(Odometer(axes, i).offset(operand), offsets.back());
  }
  EXPECT_EQ(stepped.offset(operand), 0);
  return offsets;
}

Numbers sorted(Numbers numbers) {
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

bool share_a_byte(const Footprint& a, const Footprint& b) {
  const auto distance = static_cast<int64_t>(b.address - a.address);
  const Numbers of_b = offsets_of(b.layout);
  for (const int64_t first : offsets_of(a.layout)) {
    for (const int64_t second : of_b) {
      const int64_t gap = distance + second * b.element_size - first * a.element_size;
      if (gap < a.element_size && -gap < b.element_size) return true;
    }
  }
  return false;
}

TEST(Shapes, Broadcast) {
  EXPECT_EQ(broadcast_shapes({3, 1, 5}, {4, 1}), (Dims{3, 4, 5}));
  EXPECT_EQ(broadcast_shapes({}, {2}), Dims{2});
  EXPECT_EQ(broadcast_shapes({1}, {0}), Dims{0});
  EXPECT_EQ(broadcast_shapes({2}, {0}), std::nullopt);
  EXPECT_EQ(broadcast_shapes({2, 3}, {2}), std::nullopt);
  Layout layout{{4, 1}, {7, 9}};
  layout.broadcast_to({3, 4, 5});
  EXPECT_EQ(layout.strides, (Dims{0, 7, 0}));
}

TEST(Layouts, ReachFromTheLowestOffsetToTheHighest) {
  Dice dice;
  for (int round = 0; round < 1000; ++round) {
    const Layout layout = random_layout(dice, random_shape(dice));
    const Numbers offsets = sorted(offsets_of(layout));
    ASSERT_EQ(layout.reach(), (Range{offsets.front(), offsets.back() + 1}));
  }
  EXPECT_TRUE(Layout::row_major({2, 0}).reach().empty());
  EXPECT_EQ(coordinates_of(17, {2, 3, 4}), (Dims{1, 1, 1}));
}

TEST(Axes, KeepTheOrderWhenMergedAndThePairsWhenSorted) {
  Dice dice;
  for (int round = 0; round < 2000 && !HasFailure(); ++round) {
    const Layout first = random_layout(dice, random_shape(dice));
    const Layout second = layouts_of(first.shape)[round % 5];
    Axes axes = axes_of(first.shape, {&first.strides, &second.strides});
    merge_adjacent(axes);
    EXPECT_EQ(walk(axes, 0), offsets_of(first));
    EXPECT_EQ(walk(axes, 1), offsets_of(second));
    const auto pairs = [&] {
      Numbers both = walk(axes, 0);
      const Numbers others = walk(axes, 1);
      for (size_t i = 0; i < both.size(); ++i) both[i] = both[i] * 10'000 + others[i];
      return sorted(both);
    };
    const Numbers before = pairs();
    sort_by_stride(axes, 0);
    EXPECT_EQ(pairs(), before);
  }
}

TEST(Axes, OfADenseTensorBecomeOne) {
  const Layout layout = column_major({2, 3, 1, 4});
  Axes axes = axes_of(layout.shape, {&layout.strides});
  EXPECT_EQ(axes.size(), 3U);
  EXPECT_EQ(longest_axis(axes), 0U);
  sort_by_stride(axes, 0);
  merge_adjacent(axes);
  ASSERT_EQ(axes.size(), 1U);
  EXPECT_EQ(walk({axes[0].in_blocks(10)}, 0), (Numbers{0, 10, 20}));
  EXPECT_EQ(iteration_count(axes_of(layout.shape, {&layout.strides}, 1)), 8);
}

TEST(Overlap, OfALayoutWithItselfIsNeverMissed) {
  Dice dice;
  for (int round = 0; round < 20'000; ++round) {
    const Layout layout = random_layout(dice, random_shape(dice));
    const Numbers offsets = sorted(offsets_of(layout));
    const bool repeats = std::adjacent_find(offsets.begin(), offsets.end()) != offsets.end();
    ASSERT_TRUE(!repeats || may_overlap_itself(layout))
        << to_string(layout.shape) << to_string(layout.strides);
  }
}

TEST(Overlap, OfTwoViewsIsNeverMissed) {
  Dice dice;
  for (int round = 0; round < 100'000; ++round) {
    const Layout first = random_layout(dice, random_shape(dice));
    const Layout second = round % 2 == 0 ? first : random_layout(dice, random_shape(dice));
    const Footprint a{kBase, int64_t{1} << dice.below(3), first};
    const Footprint b{kBase + dice.between(-24, 24), int64_t{1} << dice.below(3), second};
    ASSERT_TRUE(!share_a_byte(a, b) || may_overlap(a, b)) << "round " << round;
    ASSERT_TRUE(!coincide(a, b) || (a.address == b.address && a.element_size == b.element_size &&
                                    offsets_of(first) == offsets_of(second)));
  }
}

TEST(Overlap, IsNotSuspectedOfEverydayViews) {
  for (const Layout& layout : layouts_of({3, 1, 4, 5})) EXPECT_FALSE(may_overlap_itself(layout));
  EXPECT_FALSE(may_overlap_itself({{0, 3}, {0, 0}}));
  const Layout columns{{10, 3}, {6, 1}};
  const Layout empty = Layout::row_major({0});
  EXPECT_FALSE(may_overlap({kBase, 4, columns}, {kBase + 12, 4, columns}));
  EXPECT_FALSE(may_overlap({kBase, 4, columns}, {kBase + 228, 4, columns}));
  EXPECT_FALSE(may_overlap({kBase, 4, columns}, {kBase, 4, empty}));
  EXPECT_TRUE(coincide({kBase, 4, {{1, 3}, {9, 1}}}, {kBase, 4, {{1, 3}, {0, 1}}}));
}

TEST(Divider, AgreesWithDivision) {
  Dice dice;
  Numbers divisors{INT64_MAX};
  for (int shift = 0; shift < 63; ++shift) {
    const int64_t power = int64_t{1} << shift;
    divisors.insert(divisors.end(),
                    {power, power + 1, power - 1 + power, power + dice.below(power)});
  }
  for (const int64_t divisor : divisors) {
    const math::Divider<> divider(divisor);
    for (int round = 0; round < 200; ++round) {
      const int64_t any = round == 0 ? INT64_MAX : dice.below(INT64_MAX) >> dice.below(63);
      const int64_t multiple = any - any % divisor;
      for (const int64_t dividend : {any, multiple, std::max<int64_t>(multiple - 1, 0)}) {
        ASSERT_EQ(divider.divide(dividend), dividend / divisor) << dividend << " / " << divisor;
      }
    }
  }
}

}  // namespace
}  // namespace foothill::test
