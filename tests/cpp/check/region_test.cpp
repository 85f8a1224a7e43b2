// The regions that a program's own pool registers through mstx.
#include "check/checked_run.h"
#include "mstx/ms_tools_ext.h"

namespace foothill::test {
namespace {

mstxMemRegionHandle_t hand_out(float* start) {
  const mstxMemVirtualRangeDesc_t range{0, start, kBytes};
  mstxMemRegionHandle_t handle = nullptr;
  const mstxMemRegionsRegisterBatch_t batch{nullptr, MSTX_MEM_TYPE_VIRTUAL_ADDRESS, 1, &range,
                                            &handle};
  mstxMemRegionsRegister(mstxDomainCreateA("pool"), &batch);
  return handle;
}

void take_back(mstxMemRegionHandle_t handle) {
  mstxMemRegionRef_t region{MSTX_MEM_REGION_REF_TYPE_HANDLE, {}};
  region.handle = handle;
  const mstxMemRegionsUnregisterBatch_t batch{1, &region};
  mstxMemRegionsUnregister(mstxDomainCreateA("pool"), &batch);
}

void queue_zeros(aclrtStream stream, float* data, size_t size = kBytes) {
  EXPECT_OK(aclrtMemsetAsync(data, size, 0, size, stream));
}

TEST(Regions, StartUnwrittenWhateverTheirMemoryHeld) {
  const Report report =
      expect_findings({"error uninitialized-read"}, [](Client& client, bool flawed) {
        float* second = ones(client, 2 * kCount) + kCount;
        hand_out(second);
        if (!flawed) queue_zeros(client.stream(), second);
        queue_reciprocal(client.stream(), second, second, kCount);
      });
  EXPECT_EQ(report.field("/memory/size"), std::to_string(kBytes));
  EXPECT_TRUE(report.says("the pool allocated the memory")) << report.text;
  EXPECT_TRUE(report.says("aclrtMemset")) << report.text;
}

TEST(Regions, MustNotBeOverrun) {
  const Report report = expect_findings({"error out-of-bounds"}, [](Client& client, bool flawed) {
    float* pool = blank(client, 2 * kCount);
    for (float* start : {pool, pool + kCount}) hand_out(start);
    queue_zeros(client.stream(), pool, kBytes + (flawed ? 1 : 0));
    // A tensor may count its offset from the pool's start.
    queue_zeros(client.stream(), pool + kCount);
    aclTensor* second = client.tensor(pool, kCount, 1, kCount);
    queue_reciprocal(client.stream(), second, second);
  });
  EXPECT_TRUE(report.says("allocated the neighbour")) << report.text;
}

TEST(Regions, MustNotBeUsedOrGivenBackAfterTheyAreGivenBack) {
  expect_findings(Lines(2, "error use-after-free"), [](Client& client, bool flawed) {
    float* pool = blank(client);
    mstxMemRegionHandle_t region = hand_out(pool);
    queue_zeros(client.stream(), pool);
    take_back(region);
    if (!flawed) region = hand_out(pool);
    queue_zeros(client.stream(), pool);
    take_back(region);
  });
}

TEST(Regions, MustNotBeHandedOutAgainWhileAnotherStreamUsesThem) {
  const Report report = expect_findings({"error use-after-free"}, [](Client& client, bool flawed) {
    aclrtStream other = client.new_stream();
    float* pool = blank(client);
    float* out = blank(client);
    mstxMemRegionHandle_t region = hand_out(pool);
    queue_zeros(client.stream(), pool);
    make_wait(client, other, client.stream());
    queue_reciprocal(other, pool, out, kCount);
    if (!flawed) make_wait(client, client.stream(), other);
    take_back(region);
    hand_out(pool);
    queue_zeros(client.stream(), pool);
  });
  EXPECT_TRUE(report.says("freed what the earlier call uses")) << report.text;
}

TEST(Regions, MustLieInOneAllocation) {
  expect_findings({"error out-of-bounds"},
                  [](Client& client, bool flawed) { hand_out(blank(client) + (flawed ? 1 : 0)); });
}

TEST(Regions, AreNotBlamedForWorkOfTheirPredecessorBehindACallback) {
  expect_quiet([](Client& client) {
    float* pool = blank(client);
    mstxMemRegionHandle_t region = hand_out(pool);
    queue_zeros(client.stream(), pool);
    const Gate gate(client.stream());
    queue_reciprocal(client.stream(), pool, pool, kCount);
    take_back(region);
    hand_out(pool);
  });
}

TEST(InvalidHandle, IsOneThatWasNeverCreatedOrIsOfAnotherKind) {
  expect_findings(Lines(3, "error invalid-handle"), [](Client& client, bool flawed) {
    int64_t garbage = 0;
    aclrtEvent event = client.new_event();
    aclrtSynchronizeStream(flawed ? &garbage : client.stream());
    aclrtRecordEvent(flawed ? nullptr : event, client.stream());
    aclrtStreamWaitEvent(client.stream(), flawed ? client.stream() : event);
    aclrtDestroyEvent(nullptr);
  });
}

TEST(NonFinite, NamesTheFirstOperatorAndTheElement) {
  const Environment with_nan{{"FOOTHILL_CHECK_NAN", "1"}};
  for (const int64_t count : {kCount, kLargeCount}) {
    const auto scenario = [count](Client& client, bool flawed) {
      Floats values(count, 2);
      values[7] = flawed ? 0 : 1;
      float* data = client.upload(values);
      float* out = blank(client, count);
      queue_reciprocal(client.stream(), data, data, count);
      queue_reciprocal(client.stream(), data, out, count);
    };
    const Report report = expect_findings({"error non-finite"}, scenario, with_nan);
    EXPECT_TRUE(report.says("element [7] of out")) << report.text;
    EXPECT_EQ(report.field("/memory/begin"), "28");
    expect_quiet([&](Client& client) { scenario(client, true); });
  }
}

}  // namespace
}  // namespace foothill::test
