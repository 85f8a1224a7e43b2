// Temporaries' lifetimes, the arena, reading back, and loops.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "backend/cpu/execute.h"
#include "math/formula_list.h"
#include "plan/aliasing.h"
#include "plan/loop_body.h"
#include "plan/views.h"

namespace foothill {
namespace {

constexpr Map kAdd{Formula::kAdd, DType::kF32};

View argument(uint32_t slot, const Dims& shape) {
  return {View::Storage::kArgument, DType::kF32, slot, 0, Layout::row_major(shape), {}};
}

std::byte* address(std::vector<float>& values) {
  return reinterpret_cast<std::byte*>(values.data());
}

void launch(Plan& plan, const Addresses& arguments, int threads = 1) {
  plan.finish();
  cpu::ThreadPool pool(threads);
  cpu::Arena arena;
  cpu::execute({cpu::choose_kernels(""), pool}, without_aliasing(plan, arguments).value_or(plan),
               arguments, arena);
}

TEST(Plan, AChainOfTemporariesTakesTheRoomOfTwo) {
  Plan plan;
  View value = argument(0, {1024});
  for (int i = 0; i < 10; ++i) {
    const View doubled = plan.temporary(DType::kF32, {1024});
    plan.add(kAdd, doubled, value, value);
    value = doubled;
  }
  plan.add(Copy{}, argument(0, {1024}), value);
  std::vector<float> values(1024, 1);
  launch(plan, {address(values)});
  EXPECT_EQ(plan.arena_bytes, 2 * 4096);
  EXPECT_EQ(values, std::vector<float>(1024, 1024));
}

TEST(Plan, AStepThatNobodyReadsIsDroppedWithItsTemporary) {
  Plan plan;
  plan.add(Copy{}, plan.temporary(DType::kF32, {1024}), argument(0, {1024}));
  plan.add(Copy{}, argument(1, {1024}), argument(0, {1024}));
  plan.finish();
  EXPECT_EQ(plan.steps.size(), 1U);
  EXPECT_EQ(plan.arena_bytes, 0);
}

TEST(Plan, OnlyAViewThatIsReadBackSeesWhatAnEarlierStepWrote) {
  const View cache = argument(0, {2});
  Plan plan;
  plan.add(kAdd, cache, cache, cache);
  plan.add(Copy{}, argument(1, {2}), cache);
  plan.add(Copy{}, argument(2, {2}), read_back(cache));
  std::vector<float> values{1, 2};
  std::vector<float> before(2);
  std::vector<float> after(2);
  launch(plan, {address(values), address(before), address(after)});
  EXPECT_EQ(before, (std::vector<float>{1, 2}));
  EXPECT_EQ(after, (std::vector<float>{2, 4}));
}

TEST(Plan, AViewThatIsReadBackMayOverlapItsOwnStepsOutput) {
  const View all = argument(0, {4});
  Plan plan;
  plan.add(kAdd, all, all, all);
  plan.add(Copy{}, all, read_back(flipped(all, 0)));
  std::vector<float> values{1, 2, 3, 4};
  launch(plan, {address(values)});
  EXPECT_EQ(values, (std::vector<float>{8, 6, 4, 2}));
}

// out = 3 * in. The body reads its input again after it has written its output.
Plan tripling(const View& out, const View& in) {
  const auto add_steps = [](Plan& range, std::span<const View> views) {
    const View twice = range.temporary(DType::kF32, views[1].shape());
    range.add(kAdd, twice, views[1], views[1]);
    range.add(Copy{}, views[0], twice);
    range.add(kAdd, views[0], read_back(views[0]), views[1]);
  };
  Plan plan;
  add_loop(plan, {Loop::Body::Order::kIndependent, out.count(), {{out, 0}, {in, 0}}, add_steps, {}},
           1);
  return plan;
}

TEST(Loop, CoversEveryItemInPlaceAndFromAnOverlappingInput) {
  constexpr int64_t kCount = 1'000'003;
  const View out = argument(0, {kCount});
  for (const bool is_flipped : {false, true}) {
    for (const int threads : {1, 2}) {
      std::vector<float> values(kCount);
      std::iota(values.begin(), values.end(), 0.0F);
      Plan plan = tripling(out, is_flipped ? flipped(out, 0) : out);
      launch(plan, {address(values)}, threads);
      for (int64_t i = 0; i < kCount; ++i) {
        ASSERT_EQ(values[i], static_cast<float>(3 * (is_flipped ? kCount - 1 - i : i))) << i;
      }
    }
  }
}

TEST(Arena, IsKeptForTheNextPlanUntilItHasLongBeenTooLarge) {
  cpu::Arena arena;
  const std::byte* first = cpu::Arena::Lease(arena, 8 * kMiB).data();
  EXPECT_EQ(cpu::Arena::Lease(arena, 6 * kMiB).data(), first);
  for (int use = 0; use < cpu::Arena::kPatience; ++use) {
    ASSERT_EQ(arena.size(), 8 * kMiB);
    const cpu::Arena::Lease small(arena, kKiB);
  }
  EXPECT_EQ(arena.size(), 0);
}

}  // namespace
}  // namespace foothill
