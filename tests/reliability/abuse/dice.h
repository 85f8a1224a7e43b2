#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>

namespace foothill::test {

// The same choices on every run and machine. GTEST_RANDOM_SEED=N picks others.
class Dice {
 public:
  explicit Dice(int number) {
    std::seed_seq seeds{static_cast<int>(testing::GTEST_FLAG(random_seed)), number};
    engine_.seed(seeds);
  }

  // From 0 to count - 1.
  int below(size_t count) { return static_cast<int>(engine_() % count); }
  bool one_in(int count) { return below(count) == 0; }

  template <class Range>
  auto& pick(Range& range) {
    return *std::next(std::begin(range), below(std::size(range)));
  }

 private:
  std::mt19937 engine_;
};

}  // namespace foothill::test
