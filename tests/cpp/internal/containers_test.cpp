#include <bit>
#include <memory>
#include <numeric>
#include <set>
#include <stdexcept>

#include "base/handle_table.h"
#include "base/small_vector.h"
#include "internal/errors.h"
#include "support/threads.h"

namespace foothill::test {
namespace {

using Small = SmallVector<int, 4>;

std::vector<int> counting(size_t size, int first) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

std::vector<int> contents(const Small& small) { return {small.begin(), small.end()}; }

TEST(SmallVector, CopiesAndMovesBetweenAnySizes) {
  for (const size_t source_size : {0, 3, 4, 5, 20}) {
    const std::vector<int> values = counting(source_size, 1);
    for (const size_t target_size : {0, 4, 5, 30}) {
      Small source(values);
      Small copied(counting(target_size, 100));
      Small moved = copied;
      copied = source;
      EXPECT_EQ(copied, source);
      moved = std::move(source);
      source = Small(9, -1);
      Small constructed(std::move(moved));
      constructed.push_back(static_cast<int>(source_size) + 1);
      EXPECT_EQ(contents(copied), values);
      EXPECT_EQ(contents(constructed), counting(source_size + 1, 1));
    }
  }
}

TEST(SmallVector, GrowsShrinksAndExtracts) {
  Small small{1, 2, 3, 4};
  small.push_back(1);
  small.resize(7, 2);
  EXPECT_EQ(small.extract(2), 3);
  EXPECT_EQ(contents(small), (std::vector{1, 2, 4, 1, 2, 2}));
  small.resize(2);
  EXPECT_EQ(small, (Small{1, 2}));
  EXPECT_NE(small, (Small{1, 2, 0}));
}

TEST(SmallVector, DestroysEachElementOnce) {
  using Owners = SmallVector<std::shared_ptr<int>, 2>;
  const auto value = std::make_shared<int>(0);
  for (const int size : {1, 2, 3, 9}) {
    for (const int replaced_size : {0, 2, 5}) {
      Owners source(size, value);
      Owners copied(replaced_size, value);
      Owners moved = copied;
      copied = source;
      moved = std::move(source);
      EXPECT_EQ(value.use_count(), 1 + 2 * size);
      copied.extract(0);
      moved.resize(1);
      EXPECT_EQ(value.use_count(), 1 + size);
    }
  }
  EXPECT_EQ(value.use_count(), 1);
}

// Tables never give their memory back, so they are static here as in the library.
constinit HandleTable<std::shared_ptr<int>, HandleKind::kEvent> events;
constinit HandleTable<std::string, HandleKind::kStream> names;

TEST(HandleTable, KeepsValuesInPlaceAsItGrows) {
  std::vector<std::pair<void*, const std::string*>> entries;
  for (int i = 0; i < 2000; ++i) {
    void* handle = names.emplace(std::to_string(i));
    entries.emplace_back(handle, names.find(handle));
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    ASSERT_EQ(names.find(entries[i].first), entries[i].second);
    ASSERT_EQ(*entries[i].second, std::to_string(i));
    ASSERT_TRUE(names.erase(entries[i].first));
  }
}

TEST(HandleTable, DestroysAnErasedValueAndNeverRepeatsItsHandle) {
  const auto value = std::make_shared<int>(1);
  std::set<void*> handles;
  for (int i = 0; i < 1000; ++i) {
    void* handle = events.emplace(value);
    ASSERT_TRUE(handles.insert(handle).second);
    ASSERT_TRUE(events.erase(handle));
    ASSERT_FALSE(events.erase(handle));
  }
  EXPECT_EQ(value.use_count(), 1);
}

TEST(HandleTable, RecognisesAHandleWithAnyBitChanged) {
  void* handle = names.emplace("only");
  for (unsigned bit = 0; bit < 64; ++bit) {
    const uintptr_t forged = std::bit_cast<uintptr_t>(handle) ^ (uintptr_t{1} << bit);
    EXPECT_EQ(names.find(std::bit_cast<void*>(forged)), nullptr) << bit;
  }
  EXPECT_TRUE(fails([&] { events.at(handle, "it", 5); }, 5, "is an aclrtStream"));
  EXPECT_TRUE(fails([&] { names.at(nullptr, "it", 6); }, 6, "it is null"));
  names.erase(handle);
  EXPECT_TRUE(fails([&] { names.copy(handle, "it", 7); }, 7, "destroyed"));
}

TEST(HandleTable, SurvivesAConstructorThatThrows) {
  EXPECT_THROW(names.emplace(std::string("short"), size_t{99}), std::out_of_range);
  void* handle = names.emplace("next");
  EXPECT_EQ(names.copy(handle, "it", 1), "next");
  names.erase(handle);
}

TEST(HandleTable, ServesManyThreads) {
  on_threads(4, [](int thread) {
    for (int round = 0; round < 20; ++round) {
      std::vector<void*> handles(700);
      for (void*& handle : handles) handle = events.emplace(std::make_shared<int>(thread));
      for (void* handle : handles) {
        ASSERT_EQ(*events.copy(handle, "it", 1), thread);
        ASSERT_TRUE(events.erase(handle));
      }
    }
  });
}

}  // namespace
}  // namespace foothill::test
