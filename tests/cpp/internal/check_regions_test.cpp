// The checker's sets of bytes, against sets that list every byte.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "check/memory/written_bytes.h"
#include "check/order/history.h"
#include "check/region.h"

namespace foothill::check {
namespace {

class RandomViews : public testing::Test {
 protected:
  struct Sample {
    Layout layout;
    int64_t element_size;
    Region region;
    std::set<int64_t> bytes;
  };

  int64_t between(int64_t lowest, int64_t highest) {
    return lowest + static_cast<int64_t>(random_() % (highest - lowest + 1));
  }

  // It keeps within 2,000 bytes of `centre`.
  Sample draw(int64_t centre) {
    Layout layout;
    for (int64_t rank = between(0, 3); rank > 0; --rank) {
      layout.shape.push_back(between(1, 5));
      layout.strides.push_back(between(-30, 30));
    }
    const int64_t size = int64_t{1} << between(0, 2);
    const int64_t address = centre + between(-40, 40);
    Sample sample{layout, size, {address, size, layout}, {}};
    for (int64_t position = 0; position < layout.count(); ++position) {
      const Dims at = coordinates_of(position, layout.shape);
      int64_t start = address;
      for (size_t d = 0; d < at.size(); ++d) start += at[d] * layout.strides[d] * size;
      for (int64_t byte = 0; byte < size; ++byte) sample.bytes.insert(start + byte);
    }
    return sample;
  }

  static int64_t count_shared(const std::set<int64_t>& a, const std::set<int64_t>& b) {
    return std::count_if(a.begin(), a.end(), [&](int64_t byte) { return b.contains(byte); });
  }

 private:
  std::mt19937_64 random_{11};
};

TEST_F(RandomViews, HaveExactRunsIntersectionsAndSelfOverlap) {
  for (int trial = 0; trial < 10'000; ++trial) {
    const Sample a = draw(5000);
    const Sample b = draw(5000);
    std::set<int64_t> in_runs;
    a.region.for_each_run([&](Range run) {
      for (int64_t byte = run.begin; byte < run.end; ++byte) in_runs.insert(byte);
    });
    ASSERT_EQ(in_runs, a.bytes) << trial;
    const int64_t shared = count_shared(a.bytes, b.bytes);
    ASSERT_EQ(intersect(a.region, b.region), shared > 0) << trial;
    ASSERT_TRUE(!a.region.covers(b.region) || shared == std::ssize(b.bytes)) << trial;
    ASSERT_EQ(overlaps_itself(a.layout), std::ssize(a.bytes) < a.layout.count() * a.element_size)
        << trial;
  }
}

TEST(Regions, OfHugeViewsAreComparedExactly) {
  constexpr int64_t kSide = int64_t{1} << 24;
  const Layout even_columns{{kSide, kSide / 2}, {kSide, 2}};
  const Layout diagonal{{kSide / 2}, {2 * kSide + 2}};
  EXPECT_FALSE(intersect(Region(0, 4, even_columns), Region(4, 4, diagonal)));
  EXPECT_TRUE(intersect(Region(0, 4, even_columns), Region(4 * kSide, 4, diagonal)));
}

TEST_F(RandomViews, AreWrittenSpoiltAndCopiedByteForByte) {
  constexpr int64_t kChunkBorder = 1 << 16;
  for (int trial = 0; trial < 100; ++trial) {
    WrittenBytes written(kChunkBorder + 3000);
    std::set<int64_t> expected;
    if (trial % 2 == 0) {
      written.write(Region({0, kChunkBorder + 3000}));
      for (int64_t i = -2000; i < 2000; ++i) expected.insert(kChunkBorder + i);
    }
    for (int step = 0; step < 40; ++step) {
      const Sample view = draw(kChunkBorder);
      const Range dense = shifted({0, between(1, 100)}, kChunkBorder + between(-200, 100));
      const std::set<int64_t> before = step % 4 == 3 ? expected : std::set<int64_t>();
      if (step % 2 == 0) {
        written.write(view.region);
        expected.insert(view.bytes.begin(), view.bytes.end());
      } else {
        step % 4 == 1 ? written.spoil(dense) : written.copy(dense, written, dense.begin + 101);
        for (int64_t byte = dense.begin; byte < dense.end; ++byte) {
          before.contains(byte + 101) ? void(expected.insert(byte)) : void(expected.erase(byte));
        }
      }
      const Sample read = step % 3 == 0 ? view : draw(kChunkBorder);
      const auto gap = written.gap_in(read.region);
      ASSERT_EQ(gap.has_value(), count_shared(read.bytes, expected) < std::ssize(read.bytes));
      ASSERT_TRUE(!gap || (read.bytes.contains(gap->first) && !expected.contains(gap->first)));
    }
  }
}

TEST_F(RandomViews, AreFoundInAHistoryByTheirSpans) {
  History history;
  std::vector<Range> spans;
  for (uint64_t tick = 1; tick < 500; ++tick) {
    const Region region = draw(between(5000, 50'000)).region;
    const Range wanted = draw(between(5000, 50'000)).region.span();
    history.add({{"out", true}, region}, {}, {0, tick});
    spans.push_back(region.span());
    const auto latest = std::find_if(spans.rbegin(), spans.rend(),
                                     [&](Range span) { return !common(span, wanted).empty(); });
    const auto found = history.latest(wanted, [](const History::Match& /*match*/) { return true; });
    ASSERT_EQ(found ? found->pending.epoch.tick : 0, spans.rend() - latest);
  }
}

}  // namespace
}  // namespace foothill::check
