// Findings in virtual memory and in graphs.
#include <thread>

#include "api/reservation.h"
#include "check/checked_run.h"

namespace foothill::test {
namespace {

float* floats_at(uint8_t* address) { return reinterpret_cast<float*>(address); }

TEST(Reservations, HaveUnwrittenBytesAcrossMappings) {
  expect_findings({"error uninitialized-read"}, [](Client& client, bool flawed) {
    const Reservation pool;
    float* data = floats_at(pool.border) - 2;
    Client::overwrite(data, Floats(flawed ? 3 : 4, 1));
    queue_reciprocal(client.stream(), data, data, 4);
  });
}

TEST(Reservations, WhatWasWrittenMovesWithThePhysicalMemory) {
  expect_findings({"error uninitialized-read"}, [](Client& client, bool flawed) {
    const Reservation pool;
    uint8_t* elsewhere = pool.end + kGranuleBytes;
    aclrtDrvMemHandle written = new_granule();
    aclrtDrvMemHandle fresh = new_granule();
    map_granule(pool.end, written);
    Client::overwrite(floats_at(pool.end), Floats{4});
    EXPECT_OK(aclrtUnmapMem(pool.end));
    map_granule(pool.end, fresh);
    map_granule(elsewhere, written);
    queue_reciprocal(client.stream(), floats_at(flawed ? pool.end : elsewhere), blank(client), 1);
    synchronize(client.stream());
    for (uint8_t* address : {pool.end, elsewhere}) EXPECT_OK(aclrtUnmapMem(address));
    for (aclrtDrvMemHandle handle : {written, fresh}) EXPECT_OK(aclrtFreePhysical(handle));
  });
}

TEST(Reservations, TellWhatWasNeverMappedFromWhatWasUnmapped) {
  const Report report =
      expect_findings({"error out-of-bounds", "error use-after-free", "error use-after-free"},
                      [](Client& client, bool flawed) {
                        const Reservation pool;
                        if (flawed) aclrtMemset(pool.end, 1, 0, 1);
                        aclrtDrvMemHandle handle = new_granule();
                        map_granule(pool.end, handle);
                        queue_fill(client.stream(), pool.end, 0);
                        if (!flawed) synchronize(client.stream());
                        EXPECT_OK(aclrtUnmapMem(pool.end));
                        if (flawed) aclrtMemset(pool.end - 1, 2, 0, 2);
                        EXPECT_OK(aclrtFreePhysical(handle));
                      });
  EXPECT_TRUE(report.says("aclrtUnmapMem unmaps memory while")) << report.text;
  EXPECT_TRUE(report.says("aclrtUnmapMem unmapped the memory")) << report.text;
}

TEST(Reservations, AreOutOfTheHostsReach) {
  expect_findings(Lines(2, "error host-access"), [](Client& /*client*/, bool flawed) {
    const Reservation pool;
    if (!flawed) return;
    store(floats_at(pool.border), 3);
    EXPECT_EQ(Client::download(floats_at(pool.border), 1), Floats{3});
    EXPECT_EQ(load(floats_at(pool.end)), 0);
  });
}

TEST(Reservations, LeakAsPhysicalMemoryAndGraphsDo) {
  const Report report = run_checked([](Client& client) {
    reserve(1);
    new_granule();
    captured(client.stream(), [] {});
  });
  EXPECT_EQ(report.ledger, Lines(3, "warning leak")) << report.text;
  for (const char* cure : {"aclrtReleaseMemAddress", "aclrtFreePhysical", "aclmdlRIDestroy"}) {
    EXPECT_TRUE(report.says(cure)) << report.text;
  }
}

TEST(Replays, AreJudgedWhenTheyRunAndNameTheCapturedCall) {
  const Report report = expect_findings({"error stream-race"}, [](Client& client, bool flawed) {
    float* data = blank(client);
    aclmdlRI graph =
        captured(client.stream(), [&] { queue_reciprocal(client.stream(), data, data, kCount); });
    aclrtStream other = client.new_stream();
    EXPECT_OK(aclrtMemsetAsync(data, kBytes, 1, kBytes, other));
    if (!flawed) make_wait(client, client.stream(), other);
    replay(graph, client.stream());
    EXPECT_OK(aclmdlRIDestroy(graph));
  });
  EXPECT_TRUE(report.says("aclnnReciprocal (replayed) on stream 1")) << report.text;
}

TEST(Replays, OverFreedMemoryAreReportedAndStillWork) {
  expect_findings({"error use-after-free"}, [](Client& client, bool flawed) {
    auto* table = static_cast<float*>(allocate_device(4));
    float* out = blank(client);
    Client::overwrite(table, Floats{4});
    aclmdlRI graph =
        captured(client.stream(), [&] { queue_reciprocal(client.stream(), table, out, 1); });
    if (flawed) EXPECT_OK(aclrtFree(table));
    replay(graph, client.stream());
    EXPECT_EQ(Client::download(out, 1), Floats{0.25});
    EXPECT_OK(aclmdlRIDestroy(graph));
    if (!flawed) EXPECT_OK(aclrtFree(table));
  });
}

TEST(ValueWaits, OrderWhatPrecedesTheWriteThoughItIsQueuedLater) {
  expect_findings({"error stream-race"}, [](Client& client, bool flawed) {
    uint64_t* word = client.upload(std::vector<uint64_t>{0});
    float* data = ones(client);
    aclrtStream producer = client.new_stream();
    if (!flawed) EXPECT_OK(aclrtValueWait(word, 1, ACL_STREAM_WAIT_VALUE_EQ, client.stream()));
    queue_reciprocal(client.stream(), data, data, kCount);
    EXPECT_OK(aclrtMemsetAsync(data, kBytes, 1, kBytes, producer));
    if (!flawed) EXPECT_OK(aclrtValueWrite(word, 1, 0, producer));
  });
}

TEST(ValueWaits, AreReleasedByAnyWriteOfTheirWord) {
  expect_quiet([](Client& client) {
    uint64_t* word = client.upload(std::vector<uint64_t>{0});
    float* data = blank(client);
    aclrtStream producer = client.new_stream();
    EXPECT_OK(aclrtMemsetAsync(data, kBytes, 1, kBytes, producer));
    EXPECT_OK(aclrtMemsetAsync(word, 8, 1, 1, producer));
    EXPECT_OK(aclrtValueWait(word, 1, ACL_STREAM_WAIT_VALUE_EQ, client.stream()));
    queue_reciprocal(client.stream(), data, data, kCount);
    synchronize(client.stream());
    Client::download(data, kCount);
  });
}

TEST(ValueWrites, TellTheHostNothingUnlessItReadsTheWord) {
  expect_findings({"error missing-sync"}, [](Client& client, bool flawed) {
    uint64_t* word = client.upload(std::vector<uint64_t>{0});
    float* data = ones(client);
    queue_reciprocal(client.stream(), data, data, kCount);
    EXPECT_OK(aclrtValueWrite(word, 1, 0, client.stream()));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    while (!flawed && Client::download(word, 1)[0] == 0) std::this_thread::yield();
    Client::download(data, kCount);
  });
}

TEST(TaskGroups, AreJudgedByTheUpdateThatRuns) {
  const Report report =
      expect_findings({"error uninitialized-read"}, [](Client& client, bool flawed) {
        uint64_t* word = client.upload(std::vector<uint64_t>{0});
        float* input = ones(client);
        float* result = blank(client);
        float* elsewhere = blank(client);
        aclrtStream stream = client.stream();
        aclrtTaskGrp group = nullptr;
        aclmdlRI graph = captured(stream, [&] {
          EXPECT_OK(aclrtValueWait(word, 1, ACL_STREAM_WAIT_VALUE_EQ, stream));
          group = grouped(stream, [&] {
            queue_reciprocal(stream, input, flawed ? result : elsewhere, kCount);
          });
          queue_reciprocal(stream, result, result, kCount);
        });
        aclrtStream updater = client.new_stream();
        EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
        update(updater, group,
               [&] { queue_reciprocal(updater, input, flawed ? elsewhere : result, kCount); });
        EXPECT_OK(aclrtValueWrite(word, 1, 0, updater));
        synchronize(stream);
        EXPECT_OK(aclmdlRIDestroy(graph));
      });
  EXPECT_TRUE(report.says("aclnnReciprocal (replayed)")) << report.text;
}

}  // namespace
}  // namespace foothill::test
