#include "plan/aliasing.h"

#include <algorithm>
#include <numeric>

#include "internal/machines.h"
#include "math/formula_list.h"

namespace foothill::test {
namespace {

// Every view is of one argument, a buffer of distinct positive numbers.
class Aliasing : public testing::Test {
 protected:
  static constexpr int64_t kMiddle = 200;

  Aliasing() { std::iota(buffer_.begin(), buffer_.end(), 1); }

  static View view(int64_t offset, const Layout& layout) {
    return {View::Storage::kArgument, DType::kI32, 0, kMiddle + offset, layout, {}};
  }
  static View run_of(int64_t offset, int64_t count) {
    return view(offset, Layout::row_major({count}));
  }

  template <class... Views>
  static Plan plan_of(const Primitive& primitive, const Views&... views) {
    Plan plan;
    plan.add(primitive, views...);
    return plan;
  }

  Addresses addresses() { return {reinterpret_cast<std::byte*>(buffer_.data())}; }
  bool is_rewritten(const Plan& plan) { return without_aliasing(plan, addresses()).has_value(); }
  void run(const Plan& plan) {
    const Plan safe = without_aliasing(plan, addresses()).value_or(plan);
    execute_plan(safe, addresses());
  }

  std::vector<int32_t> read(const View& from) const {
    std::vector<int32_t> values;
    for (const int64_t offset : offsets_of(from.layout)) {
      values.push_back(buffer_[from.offset + offset]);
    }
    return values;
  }

  // The buffer as it would be with these values stored in row-major order.
  std::vector<int32_t> with_stored(const View& to, const std::vector<int32_t>& values) const {
    std::vector<int32_t> result = buffer_;
    const std::vector<int64_t> offsets = offsets_of(to.layout);
    for (size_t i = 0; i < offsets.size(); ++i) result[to.offset + offsets[i]] = values[i];
    return result;
  }

  std::vector<int32_t> buffer_ = std::vector<int32_t>(2 * kMiddle);
  const Map remainder_{Formula::kRemainder, DType::kI32};
  const Scatter add_{0, math::Combine::kAdd};
};

TEST_F(Aliasing, LeavesOperandsThatAreApartOrCoincide) {
  const Layout columns{{5, 2}, {4, 1}};
  EXPECT_FALSE(is_rewritten(plan_of(remainder_, run_of(0, 8), run_of(8, 8), run_of(9, 8))));
  EXPECT_FALSE(is_rewritten(plan_of(remainder_, run_of(0, 8), run_of(0, 8), run_of(0, 8))));
  EXPECT_FALSE(is_rewritten(plan_of(Copy{}, view(0, columns), view(2, columns))));
  EXPECT_FALSE(is_rewritten(plan_of(add_, run_of(0, 8), run_of(0, 8), run_of(8, 2), run_of(8, 2))));
}

TEST_F(Aliasing, CopiesACoincidingInputThatIsReadOutOfOrder) {
  const View same = run_of(0, 8);
  const View apart = run_of(8, 8);
  EXPECT_TRUE(is_rewritten(plan_of(Gather{}, same, same, apart)));
  EXPECT_TRUE(is_rewritten(plan_of(Gather{}, same, apart, same)));
  EXPECT_TRUE(is_rewritten(plan_of(add_, same, apart, same, apart)));
  EXPECT_TRUE(is_rewritten(plan_of(add_, same, apart, apart, same)));
}

TEST_F(Aliasing, CopiesARepeatedElementOnce) {
  const Plan plan = plan_of(remainder_, run_of(0, 100), run_of(0, 100), view(3, {{100}, {0}}));
  const Plan safe = without_aliasing(plan, addresses()).value_or(plan);
  ASSERT_EQ(safe.temporaries.size(), 1U);
  EXPECT_EQ(safe.temporaries[0].bytes, 4);
}

TEST_F(Aliasing, ALaterStepReadsArgumentsAsTheyWereAtFirst) {
  std::vector<int32_t> swapped = read(run_of(0, 8));
  std::rotate(swapped.begin(), swapped.begin() + 4, swapped.end());
  const std::vector<int32_t> expected = with_stored(run_of(0, 8), swapped);
  Plan plan = plan_of(Copy{}, run_of(0, 4), run_of(4, 4));
  plan.add(Copy{}, run_of(4, 4), run_of(0, 4));
  run(plan);
  EXPECT_EQ(buffer_, expected);
}

TEST_F(Aliasing, ALongPlanReadsWhatItsEarliestStepsOverwrite) {
  constexpr int64_t kCount = 100;
  const std::vector<int32_t> expected =
      with_stored(run_of(0, kCount), read(view(kCount - 1, {{kCount}, {-1}})));
  Plan reversal;
  Plan apart;
  for (int64_t i = 0; i < kCount; ++i) {
    reversal.add(Copy{}, run_of(i, 1), run_of(kCount - 1 - i, 1));
    apart.add(Copy{}, run_of(i, 1), run_of(-1 - i, 1));
  }
  EXPECT_FALSE(is_rewritten(apart));
  run(reversal);
  EXPECT_EQ(buffer_, expected);
}

TEST_F(Aliasing, AListThatIsWorkedOnInPlaceIsNotCopied) {
  Plan plan;
  for (int64_t member = 0; member < 48; ++member) {
    const View own = run_of(member * 29 % 48 * 2, 2);  // In no order of address.
    plan.add(remainder_, own, own, own);
  }
  EXPECT_FALSE(is_rewritten(plan));
  plan.add(Copy{}, run_of(-2, 2), run_of(0, 2));
  EXPECT_TRUE(is_rewritten(plan));
}

TEST_F(Aliasing, AnyViewsBehaveAsIfReadFirstAndStoredInOrder) {
  Dice dice;
  for (int round = 0; round < 20'000; ++round) {
    std::iota(buffer_.begin(), buffer_.end(), 1);
    const Dims shape = random_shape(dice);
    const auto any_view = [&] { return view(dice.between(-6, 6), random_layout(dice, shape)); };
    const View out = any_view();
    const View self = round % 3 == 0 ? out : any_view();
    const View other = any_view();
    std::vector<int32_t> values = read(self);
    const std::vector<int32_t> divisors = read(other);
    for (size_t i = 0; i < values.size(); ++i) values[i] %= divisors[i];
    const std::vector<int32_t> expected = with_stored(out, values);
    run(plan_of(remainder_, out, self, other));
    ASSERT_EQ(buffer_, expected) << "round " << round;
  }
}

}  // namespace
}  // namespace foothill::test
