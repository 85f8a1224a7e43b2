// stream-race, and the kinds of order that prevent one.
#include <bitset>
#include <random>

#include "check/checked_run.h"

namespace foothill::test {
namespace {

const Lines kRace{"error stream-race"};

TEST(StreamRace, NamesBothCallsTheirStreamsAndTheBytes) {
  const Report report = expect_findings(kRace, [](Client& client, bool flawed) {
    float* data = ones(client);
    aclrtStream other = client.new_stream();
    queue_fill(client.stream(), reinterpret_cast<uint8_t*>(data + 100), 0, 40);
    if (!flawed) make_wait(client, other, client.stream());
    queue_reciprocal(other, data, blank(client), kCount);
  });
  EXPECT_TRUE(
      report.says("aclnnReciprocal on stream 2 reads self while aclrtMemsetAsync on stream 1"))
      << report.text;
  EXPECT_TRUE(report.says("bytes [400, 440) of 4096 bytes of device memory"));
  EXPECT_TRUE(report.says("aclrtStreamWaitEvent"));
  EXPECT_EQ(report.field("/calls/1/call"), "aclrtMemsetAsync");
  EXPECT_EQ(report.field("/calls/1/stream"), "1");
  EXPECT_EQ(report.field("/memory/begin"), "400");
  EXPECT_EQ(report.field("/background/0/call"), "aclrtMalloc");
}

TEST(StreamRace, NeedsAWriter) {
  expect_findings(kRace, [](Client& client, bool flawed) {
    float* data = ones(client);
    queue_reciprocal(client.stream(), data, blank(client), kCount);
    queue_reciprocal(client.new_stream(), data, flawed ? data : blank(client), kCount);
  });
}

TEST(StreamRace, NeedsASharedByteBetweenInterleavedViews) {
  expect_findings(kRace, [](Client& client, bool flawed) {
    float* data = ones(client);
    aclTensor* by_six = client.tensor(data, 100, 6, 0);
    aclTensor* by_ten = client.tensor(data, 100, 10, flawed ? 4 : 3);
    queue_reciprocal(client.stream(), by_six, by_six);
    queue_reciprocal(client.new_stream(), by_ten, by_ten);
  });
}

TEST(StreamRace, NeedsASharedByteBetweenPitchedCopies) {
  expect_findings(kRace, [](Client& client, bool flawed) {
    auto* data = static_cast<uint8_t*>(client.allocate(640));
    const Bytes source(640);
    for (const size_t column : {0, flawed ? 31 : 32}) {
      EXPECT_OK(aclrtMemcpy2dAsync(data + column, 64, source.data(), 32, 32, 10,
                                   ACL_MEMCPY_HOST_TO_DEVICE, client.new_stream()));
    }
  });
}

TEST(StreamRace, IsClaimedOfIndexedBytesOnlyIfAllOfThemAreAtStake) {
  expect_findings(kRace, [](Client& client, bool flawed) {
    float* table = ones(client);
    aclTensor* index = client.tensor(client.upload(Integers{0}), 1);
    queue_take(client.stream(), client.tensor(table, kCount), index,
               client.tensor(blank(client), 1));
    const int64_t first = flawed ? 0 : 1;
    queue_reciprocal(client.new_stream(), ones(client), table + first, kCount - first);
  });
  expect_quiet([](Client& client) {
    aclTensor* table = client.tensor(ones(client), kCount);
    for (const int64_t row : {3, 4}) {
      queue_scatter(client.new_stream(), table, client.tensor(client.upload(Integers{row}), 1),
                    client.tensor(ones(client), 1));
    }
  });
}

// Writes on the client's stream, does something, and writes again on another.
void expect_to_order(const std::function<void(Client&, bool flawed)>& between) {
  expect_findings(kRace, [&](Client& client, bool flawed) {
    auto* data = static_cast<uint8_t*>(client.allocate(8));
    aclrtStream other = client.new_stream();
    queue_fill(client.stream(), data, 1);
    between(client, flawed);
    queue_fill(other, data, 2);
  });
}

TEST(Order, ComesFromSynchronisingTheRightStream) {
  expect_to_order(
      [](Client& client, bool flawed) { synchronize(flawed ? nullptr : client.stream()); });
}

TEST(Order, ComesFromSynchronisingTheRightDevice) {
  expect_to_order([](Client& /*client*/, bool flawed) {
    EXPECT_OK(aclrtSetDevice(flawed ? 1 : 0));
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_OK(aclrtSetDevice(0));
  });
}

TEST(Order, ComesFromAnEventThatIsWaitedForOrSeenComplete) {
  for (const bool polls : {false, true}) {
    expect_to_order([&](Client& client, bool flawed) {
      aclrtEvent event = client.new_event();
      EXPECT_OK(aclrtRecordEvent(event, client.stream()));
      if (flawed) EXPECT_OK(aclrtRecordEvent(event, nullptr));
      if (!polls) return EXPECT_OK(aclrtSynchronizeEvent(event));
      auto status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
      while (status != ACL_EVENT_RECORDED_STATUS_COMPLETE) {
        EXPECT_OK(aclrtQueryEventStatus(event, &status));
      }
    });
  }
}

TEST(Order, ComesFromAStreamSeenIdleButNotFromAFree) {
  expect_to_order([](Client& client, bool flawed) {
    if (flawed) return EXPECT_OK(aclrtFree(allocate_device(8)));
    while (!is_idle(client.stream())) continue;
  });
}

TEST(Order, ComesFromAnotherThreadThatHasWaited) {
  expect_to_order([](Client& client, bool flawed) {
    on_another_thread([&] {
      EXPECT_OK(aclrtSetDevice(0));
      if (!flawed) synchronize(client.stream());
    });
  });
}

TEST(Order, ComesFromACallbackThatTellsTheHost) {
  Flag called;
  expect_to_order([&](Client& client, bool flawed) {
    queue_call(flawed ? client.new_stream() : client.stream(), [&] { called.raise(); });
    called.wait();
  });
}

TEST(Order, ComesFromDestroyingAStreamUnlessByForce) {
  expect_findings(kRace, [](Client& client, bool flawed) {
    auto* data = static_cast<uint8_t*>(client.allocate(8));
    aclrtStream first = nullptr;
    EXPECT_OK(aclrtCreateStream(&first));
    queue_fill(first, data, 1);
    EXPECT_OK(flawed ? aclrtDestroyStreamForce(first) : aclrtDestroyStream(first));
    queue_fill(client.new_stream(), data, 2);
  });
}

// The model keeps, for each fill, the set of all that precede it.
class RandomProgram {
 public:
  static constexpr size_t kStreams = 32;
  static constexpr size_t kEvents = 8;
  static constexpr size_t kSteps = 3000;

  // Calls act(kind, stream, event or byte). Returns, summed over the fills, how many streams each
  // races with.
  static int run(const std::function<void(int, size_t, size_t)>& act) {
    using Fills = std::bitset<kSteps>;
    std::mt19937 random(5);
    Fills host;
    std::vector<Fills> streams(kStreams), events(kEvents), by_stream(kStreams), by_byte(kEvents);
    int races = 0;
    for (size_t step = 0; step < kSteps; ++step) {
      const int kind = std::min(static_cast<int>(random() % 7), 4);
      const size_t s = random() % kStreams;
      const size_t e = random() % kEvents;
      act(kind, s, e);
      if (kind == 0) events[e] = streams[s] | host;
      if (kind == 1) streams[s] |= events[e];
      if (kind == 2) host |= streams[s];
      if (kind == 3) host |= events[e];
      if (kind != 4) continue;
      for (const Fills& other : by_stream) {
        races += (other & by_byte[e] & ~streams[s] & ~host).any() ? 1 : 0;
      }
      streams[s][step] = by_stream[s][step] = by_byte[e][step] = true;
    }
    return races;
  }
};

TEST(Order, AgreesWithTheTransitiveClosureOfARandomProgram) {
  const Report report = run_checked([](Client& client) {
    auto* data = static_cast<uint8_t*>(client.allocate(RandomProgram::kEvents));
    std::vector<aclrtStream> streams(RandomProgram::kStreams);
    std::vector<aclrtEvent> events(RandomProgram::kEvents);
    for (aclrtStream& stream : streams) stream = client.new_stream();
    for (aclrtEvent& event : events) event = client.new_event();
    RandomProgram::run([&](int kind, size_t s, size_t e) {
      if (kind == 0) EXPECT_OK(aclrtRecordEvent(events[e], streams[s]));
      if (kind == 1) EXPECT_OK(aclrtStreamWaitEvent(streams[s], events[e]));
      if (kind == 2) synchronize(streams[s]);
      if (kind == 3) EXPECT_OK(aclrtSynchronizeEvent(events[e]));
      if (kind == 4) queue_fill(streams[s], data + e, 0);
    });
  });
  ASSERT_EQ(report.ledger, kRace) << report.text;
  EXPECT_EQ(report.field("/count", 1), std::to_string(RandomProgram::run([](auto...) {})));
}

TEST(Order, HoldsUpWhileManyThreadsWorkApart) {
  expect_quiet([](Client& /*client*/) {
    on_threads(4, [](int /*thread*/) {
      Client own;
      float* pinned = allocate_pinned(kBytes);
      float* data = blank(own);
      for (int round = 1; round <= 100; ++round) {
        std::fill_n(pinned, kCount, static_cast<float>(round));
        queue_copy(own.stream(), data, pinned, kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
        queue_reciprocal(own.stream(), data, data, kCount);
        queue_copy(own.stream(), pinned, data, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
        synchronize(own.stream());
        EXPECT_EQ(pinned[7], 1 / static_cast<float>(round));
      }
      EXPECT_OK(aclrtFreeHost(pinned));
    });
  });
}

}  // namespace
}  // namespace foothill::test
