#include <algorithm>
#include <cmath>
#include <limits>

#include <set>

#include "api/reservation.h"
#include "collective/ranks.h"

namespace foothill::test {
namespace {

constexpr HcclDataType kF32 = HCCL_DATA_TYPE_FP32;
constexpr std::array kOps{HCCL_REDUCE_SUM, HCCL_REDUCE_PROD, HCCL_REDUCE_MAX, HCCL_REDUCE_MIN};
// Fewer elements than ranks, a count that nothing divides, and several of Gloo's segments.
constexpr std::array<size_t, 3> kCounts{1, 1031, 600'011};

class Collectives : public testing::TestWithParam<int> {
 protected:
  static void run(const std::function<void(Rank&)>& body) { run_ranks(GetParam(), body); }
};

INSTANTIATE_TEST_SUITE_P(Ranks, Collectives, testing::Values(1, 2, 3, 4),
                         testing::PrintToStringParamName());

// From -1 to 3, so that every type holds the product of four. Negative ones wrap in unsigned types.
int value_of(int rank, size_t position) {
  return static_cast<int>((position * (rank + 2) + position / 5 + rank) % 5) - 1;
}

// `Number` does the arithmetic, and `store` gives its bits.
template <class Number, class Store>
void expect_reductions(Rank& self, HcclDataType type, size_t count, const Store& store) {
  using Stored = decltype(store(Number()));
  const size_t total = count * self.size;
  std::vector<Stored> own(total);
  for (size_t i = 0; i < total; ++i) own[i] = store(static_cast<Number>(value_of(self.rank, i)));
  Stored* in = self.upload(own);
  Stored* out = self.upload(own);
  for (const HcclReduceOp op : kOps) {
    SCOPED_TRACE(testing::Message() << "type " << type << ", op " << op << ", count " << count);
    std::vector<Stored> expected(total);
    for (size_t i = 0; i < total; ++i) {
      auto all = static_cast<Number>(value_of(0, i));
      for (int rank = 1; rank < self.size; ++rank) {
        const auto next = static_cast<Number>(value_of(rank, i));
        const std::array<Number, 4> results{
            static_cast<Number>(all + next),
            static_cast<Number>(all * static_cast<std::common_type_t<Number, int64_t>>(next)),
            std::max(all, next), std::min(all, next)};
        all = results[op];
      }
      expected[i] = store(all);
    }
    EXPECT_OK(HcclAllReduce(in, out, total, type, op, self.comm, self.stream()));
    EXPECT_TRUE(self.result(out, total) == expected);

    const int root = op % self.size;
    Client::overwrite(out, own);
    EXPECT_OK(HcclReduce(in, out, total, type, op, root, self.comm, self.stream()));
    EXPECT_TRUE(self.result(out, total) == (self.rank == root ? expected : own));

    EXPECT_OK(HcclReduceScatter(in, out, count, type, op, self.comm, self.stream()));
    EXPECT_TRUE(std::equal(&expected[count * self.rank], &expected[count * self.rank] + count,
                           self.result(out, count).begin()));
    EXPECT_TRUE(self.result(in, total) == own);
  }
}

template <class T>
void expect_reductions(Rank& self, HcclDataType type, size_t count = 37) {
  expect_reductions<T>(self, type, count, [](T value) { return value; });
}

TEST_P(Collectives, ReduceEveryTypeInEveryWay) {
  run([](Rank& self) {
    expect_reductions<int8_t>(self, HCCL_DATA_TYPE_INT8);
    expect_reductions<int16_t>(self, HCCL_DATA_TYPE_INT16);
    expect_reductions<int32_t>(self, HCCL_DATA_TYPE_INT32);
    expect_reductions<int64_t>(self, HCCL_DATA_TYPE_INT64);
    expect_reductions<uint8_t>(self, HCCL_DATA_TYPE_UINT8);
    expect_reductions<uint16_t>(self, HCCL_DATA_TYPE_UINT16);
    expect_reductions<uint32_t>(self, HCCL_DATA_TYPE_UINT32);
    expect_reductions<uint64_t>(self, HCCL_DATA_TYPE_UINT64);
    expect_reductions<double>(self, HCCL_DATA_TYPE_FP64);
    expect_reductions<float>(self, HCCL_DATA_TYPE_FP16, 37, aclFloatToFloat16);
    expect_reductions<float>(self, HCCL_DATA_TYPE_BFP16, 37, [](float value) {
      return static_cast<uint16_t>(std::bit_cast<uint32_t>(value) >> 16U);
    });
    for (const size_t count : kCounts) expect_reductions<float>(self, kF32, count);
  });
}

TEST_P(Collectives, LetANanWinAndGiveAllRanksTheSameBits) {
  run([](Rank& self) {
    for (const HcclReduceOp op : kOps) {
      Floats values(self.size, 1);
      values[self.rank] = std::numeric_limits<float>::quiet_NaN();
      float* data = self.upload(values);
      EXPECT_OK(HcclAllReduce(data, data, self.size, kF32, op, self.comm, self.stream()));
      for (const float value : self.result(data, self.size)) EXPECT_TRUE(std::isnan(value));
    }
    Floats inexact = counting_from(0.1F, 100);
    for (float& value : inexact) value /= static_cast<float>(3 + 4 * self.rank);
    float* data = self.upload(inexact);
    EXPECT_OK(self.sum(data, 100));
    const Floats own = self.result(data, 100);
    EXPECT_OK(HcclBroadcast(data, 100, kF32, 0, self.comm, self.stream()));
    EXPECT_EQ(self.result(data, 100), own);
  });
}

TEST_P(Collectives, MoveData) {
  run([](Rank& self) {
    for (const size_t count : kCounts) {
      const size_t total = count * self.size;
      const auto first_of = [&](int rank) { return static_cast<float>(rank * total); };
      float* in = self.upload(counting_from(first_of(self.rank), total));
      float* out = self.upload(Floats(total, -1));
      const auto expect_parts = [&](size_t offset) {
        self.synchronize();
        for (int rank = 0; rank < self.size; ++rank) {
          EXPECT_TRUE(Client::download(out + rank * count, count) ==
                      counting_from(first_of(rank) + static_cast<float>(offset), count));
        }
      };
      EXPECT_OK(HcclAllGather(in, out, count, kF32, self.comm, self.stream()));
      expect_parts(0);
      EXPECT_OK(HcclAlltoAll(in, count, kF32, out, count, kF32, self.comm, self.stream()));
      expect_parts(self.rank * count);

      const int root = self.size - 1;
      EXPECT_OK(HcclScatter(self.rank == root ? in : nullptr, out, count, kF32, root, self.comm,
                            self.stream()));
      EXPECT_TRUE(self.result(out, count) ==
                  counting_from(first_of(root) + static_cast<float>(self.rank * count), count));
      EXPECT_OK(HcclBroadcast(in, total, kF32, root, self.comm, self.stream()));
      EXPECT_TRUE(self.result(in, total) == counting_from(first_of(root), total));
    }
  });
}

TEST_P(Collectives, WorkInPlace) {
  run([](Rank& self) {
    const size_t size = self.size;
    const auto rank = static_cast<float>(self.rank);
    float* data = self.upload(Floats(size, rank));
    EXPECT_OK(HcclAlltoAll(data, 1, kF32, data, 1, kF32, self.comm, self.stream()));
    EXPECT_EQ(self.result(data, size), counting_from(0, size));
    EXPECT_OK(HcclReduceScatter(data, data, 1, kF32, HCCL_REDUCE_SUM, self.comm, self.stream()));
    EXPECT_EQ(self.result(data, 1), Floats{rank * static_cast<float>(size)});
    Client::overwrite(data, Floats(size, rank + 1));
    EXPECT_OK(HcclAllGather(data, data, 1, kF32, self.comm, self.stream()));
    EXPECT_EQ(self.result(data, size), counting_from(1, size));
  });
}

// Rank a sends (a + 2b) % 3 elements to rank b. What it receives lies in reverse, with gaps.
TEST_P(Collectives, ExchangePartsOfAnySizeAtAnyPlace) {
  run([](Rank& self) {
    std::array<std::vector<uint64_t>, 4> arrays;
    auto& [sent, sent_at, received, received_at] = arrays;
    Integers values;
    Integers expected(size_t{4} * self.size, -1);
    for (int other = 0; other < self.size; ++other) {
      sent.push_back((self.rank + 2 * other) % 3);
      sent_at.push_back(values.size());
      values.insert(values.end(), sent.back(), 10 * self.rank + other);
      received.push_back((other + 2 * self.rank) % 3);
      received_at.push_back(size_t{4} * (self.size - 1 - other));
      std::fill_n(&expected[received_at.back()], received.back(), 10 * other + self.rank);
    }
    int64_t* out = self.upload(Integers(expected.size(), -1));
    EXPECT_OK(HcclAlltoAllV(values.empty() ? nullptr : self.upload(values), sent.data(),
                            sent_at.data(), HCCL_DATA_TYPE_INT64, out, received.data(),
                            received_at.data(), HCCL_DATA_TYPE_INT64, self.comm, self.stream()));
    arrays = {};
    EXPECT_EQ(self.result(out, expected.size()), expected);
  });
}

// Rank r has r elements, and a gap follows each part.
TEST_P(Collectives, GatherAndReduceUnevenParts) {
  run([](Rank& self) {
    std::vector<uint64_t> counts;
    std::vector<uint64_t> starts;
    Floats gathered;
    for (int rank = 0; rank < self.size; ++rank) {
      counts.push_back(rank);
      starts.push_back(gathered.size());
      gathered.insert(gathered.end(), rank, static_cast<float>(rank));
      gathered.push_back(-1);
    }
    float* own = self.upload(Floats(self.size, static_cast<float>(self.rank)));
    float* all = self.upload(Floats(gathered.size(), -1));
    EXPECT_OK(HcclAllGatherV(own, self.rank, all, counts.data(), starts.data(), kF32, self.comm,
                             self.stream()));
    EXPECT_EQ(self.result(all, gathered.size()), gathered);
    EXPECT_OK(HcclReduceScatterV(all, counts.data(), starts.data(), own, self.rank, kF32,
                                 HCCL_REDUCE_SUM, self.comm, self.stream()));
    Floats sums(self.rank, static_cast<float>(self.rank * self.size));
    sums.push_back(static_cast<float>(self.rank));
    EXPECT_EQ(self.result(own, sums.size()), sums);
    EXPECT_EQ(HcclAllGatherV(own, self.rank + 1, all, counts.data(), starts.data(), kF32, self.comm,
                             self.stream()),
              HCCL_E_PARA);
  });
}

TEST_P(Collectives, TakeNoElements) {
  run([](Rank& self) {
    EXPECT_OK(self.sum(nullptr, 0));
    EXPECT_OK(HcclAllGather(nullptr, nullptr, 0, kF32, self.comm, self.stream()));
    EXPECT_OK(HcclBatchSendRecv(nullptr, 0, self.comm, self.stream()));
    EXPECT_OK(HcclBarrier(self.comm, self.stream()));
    self.synchronize();
  });
}

TEST_P(Collectives, PassMessagesRoundARingInABatchOrAGroup) {
  run([](Rank& self) {
    const size_t count = kCounts.back();
    const uint32_t next = (self.rank + 1) % self.size;
    const uint32_t last = (self.rank + self.size - 1) % self.size;
    float* in = self.upload(counting_from(static_cast<float>(self.rank), count));
    float* out = self.upload(Floats(count));
    std::array<HcclSendRecvItem, 2> items{
        {{HCCL_SEND, in, count, kF32, next}, {HCCL_RECV, out, count, kF32, last}}};
    EXPECT_OK(HcclBatchSendRecv(items.data(), 2, self.comm, self.stream()));
    EXPECT_TRUE(self.result(out, count) == counting_from(static_cast<float>(last), count));

    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclSend(in, count, kF32, last, self.comm, self.stream()));
    EXPECT_OK(HcclGroupEnd());
    EXPECT_OK(HcclRecv(out, count, kF32, next, self.comm, self.stream()));
    EXPECT_OK(HcclGroupEnd());
    EXPECT_TRUE(self.result(out, count) == counting_from(static_cast<float>(next), count));
  });
}

TEST(Messages, ThatAGroupCouldReorderAreRefused) {
  run_ranks(1, [](Rank& self) {
    float* data = self.upload(Floats{5, 0});
    uint32_t member = 0;
    HcclComm other = nullptr;
    EXPECT_OK(HcclCreateSubCommConfig(&self.comm, 1, &member, 1, 0, nullptr, &other));
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclSend(data, 1, kF32, 0, self.comm, self.stream()));
    EXPECT_REFUSED(HcclSend(data, 1, kF32, 0, self.comm, self.new_stream()), HCCL_E_PARA,
                   "another stream has a message to rank 0");
    EXPECT_REFUSED(HcclRecv(data, 1, kF32, 0, other, self.stream()), HCCL_E_PARA,
                   "messages of another communicator");
    EXPECT_OK(HcclRecv(data + 1, 1, kF32, 0, self.comm, self.stream()));
    EXPECT_OK(HcclGroupEnd());
    EXPECT_EQ(self.result(data, 2), (Floats{5, 5}));
    EXPECT_OK(HcclCommDestroy(other));
  });
}

TEST(Messages, LetTheirThreadFreeMemoryWhileTheyWait) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{5, 0});
    void* spare = nullptr;
    EXPECT_OK(aclrtMalloc(&spare, 64, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(HcclRecv(data + 1, 1, kF32, 1 - self.rank, self.comm, self.stream()));
    EXPECT_OK(aclrtFree(spare));
    aclrtStream second = self.new_stream();
    EXPECT_OK(HcclSend(data, 1, kF32, 1 - self.rank, self.comm, second));
    EXPECT_OK(aclrtSynchronizeStream(second));
    EXPECT_EQ(self.result(data, 2), (Floats{5, 5}));
  });
}

TEST(Messages, LeaveNoPostponedFreeBehindOnceTheyAreDone) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{5, 0});
    void* spare = nullptr;
    EXPECT_OK(aclrtMalloc(&spare, 64, ACL_MEM_MALLOC_HUGE_FIRST));
    uint8_t* start = reserve(kGranuleBytes);
    aclrtDrvMemHandle granule = new_granule();
    map_granule(start, granule);
    EXPECT_OK(HcclRecv(data + 1, 1, kF32, 1 - self.rank, self.comm, self.stream()));
    queue_fill(self.stream(), start, 9);
    EXPECT_OK(aclrtFree(spare));
    EXPECT_OK(aclrtUnmapMem(start));
    EXPECT_REFUSED(aclrtMemset(start, 1, 0, 1), ACL_ERROR_INVALID_PARAM, "not mapped");
    await_the_others();
    EXPECT_OK(HcclSend(data, 1, kF32, 1 - self.rank, self.comm, self.new_stream()));
    map_granule(start, granule);
    EXPECT_EQ(self.download(start, 1), Bytes{9});
    // Only memory that has been given up is refused.
    self.allocate(1);
    EXPECT_REFUSED(aclrtMemset(spare, 1, 0, 1), ACL_ERROR_INVALID_PARAM, "was freed");
    EXPECT_OK(aclrtUnmapMem(start));
    EXPECT_OK(aclrtFreePhysical(granule));
    EXPECT_OK(aclrtReleaseMemAddress(start));
  });
}

// As torch-npu's task queues do it: the group starts on one of their threads, if at all in time.
TEST(Messages, OnATaskQueueProceedTogetherUntilTheNextUseOfTheirStream) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{static_cast<float>(self.rank), 7});
    aclrtEvent done = self.new_event();
    on_another_thread([&] {
      pthread_setname_np(pthread_self(), "acl_thread");
      EXPECT_OK(HcclSend(data, 1, kF32, 1 - self.rank, self.comm, self.stream()));
      EXPECT_OK(HcclGroupEnd());
      EXPECT_OK(aclrtStreamWaitEvent(self.stream(), done));
      EXPECT_OK(HcclRecv(data + 1, 1, kF32, 1 - self.rank, self.comm, self.stream()));
      EXPECT_OK(aclrtRecordEvent(done, self.stream()));
    });
    EXPECT_OK(aclrtSynchronizeEvent(done));
    EXPECT_EQ(self.download(data + 1, 1), Floats{static_cast<float>(1 - self.rank)});
  });
}

TEST(Results, EachHaveTheirOwnWords) {
  std::set<std::string> texts;
  for (int code = 0; code <= HCCL_E_RESERVED; ++code) {
    texts.insert(HcclGetErrorString(static_cast<HcclResult>(code)));
  }
  EXPECT_EQ(texts.size(), HCCL_E_RESERVED + 1);
  EXPECT_STREQ(HcclGetErrorString(unlisted<HcclResult>(-1)), "an unknown result");
}

TEST(Config, IsKeptForTheProcess) {
  in_forked_child([] {
    HcclConfigValue value{};
    EXPECT_OK(HcclSetConfig(HCCL_DETERMINISTIC, {1}));
    EXPECT_OK(HcclGetConfig(HCCL_DETERMINISTIC, &value));
    EXPECT_EQ(value.value, 1);
    EXPECT_REFUSED(HcclGetConfig(HCCL_DETERMINISTIC, nullptr), HCCL_E_PTR, "configValue");
    EXPECT_REFUSED(HcclSetConfig(HCCL_CONFIG_RESERVED, value), HCCL_E_PARA, "config is 1");
  });
}

TEST(Messages, OfABatchMeetSingleCallsInAnyOrder) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{5, 0});
    if (self.rank == 0) {
      std::array<HcclSendRecvItem, 2> items{
          {{HCCL_RECV, data + 1, 1, kF32, 1}, {HCCL_SEND, data, 1, kF32, 1}}};
      EXPECT_OK(HcclBatchSendRecv(items.data(), 2, self.comm, self.stream()));
      EXPECT_EQ(self.result(data, 2), (Floats{5, 0.2F}));
      return;
    }
    EXPECT_OK(HcclRecv(data + 1, 1, kF32, 0, self.comm, self.stream()));
    queue_reciprocal(self.stream(), data + 1, data + 1, 1);
    EXPECT_OK(HcclSend(data + 1, 1, kF32, 0, self.comm, self.stream()));
    self.synchronize();
  });
}

TEST(Messages, CrossOnTwoStreams) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{static_cast<float>(self.rank), -1});
    EXPECT_OK(HcclSend(data, 1, kF32, 1 - self.rank, self.comm, self.new_stream()));
    EXPECT_OK(HcclRecv(data + 1, 1, kF32, 1 - self.rank, self.comm, self.stream()));
    EXPECT_EQ(self.result(data + 1, 1), Floats{static_cast<float>(1 - self.rank)});
  });
}

TEST(Order, ACollectiveIsQueuedBetweenItsStreamsOtherWork) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{0.5});
    Gate gate(self.stream());
    queue_reciprocal(self.stream(), data, data, 1);
    EXPECT_OK(self.sum(data, 1));
    queue_reciprocal(self.stream(), data, data, 1);
    EXPECT_EQ(Client::download(data, 1), Floats{0.5});
    gate.open();
    EXPECT_EQ(self.result(data, 1), Floats{0.25});
  });
}

TEST(Order, CollectivesOnTwoStreamsKeepTheOrderOfTheirCalls) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{1, 10});
    aclrtStream other = self.rank == 0 ? self.new_stream() : self.stream();
    Gate gate(self.stream());
    EXPECT_OK(self.sum(data, 1));
    EXPECT_OK(HcclAllReduce(data + 1, data + 1, 1, kF32, HCCL_REDUCE_SUM, self.comm, other));
    gate.expect_to_hold([&] { EXPECT_OK(aclrtSynchronizeStream(other)); });
    EXPECT_EQ(self.result(data, 2), (Floats{2, 20}));
  });
}

TEST(Order, ABarrierHoldsUntilAllHaveCome) {
  run_ranks(3, [](Rank& self) {
    float* data = self.upload(Floats{0});
    // Rank 0 comes only once rank 1 has seen that it is held.
    if (self.rank == 0) EXPECT_OK(HcclRecv(data, 1, kF32, 1, self.comm, self.stream()));
    EXPECT_OK(HcclBarrier(self.comm, self.stream()));
    if (self.rank == 1) {
      EXPECT_REFUSED(aclrtSynchronizeStreamWithTimeout(self.stream(), 50),
                     ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "");
      EXPECT_OK(HcclSend(data, 1, kF32, 0, self.comm, self.new_stream()));
    }
    self.synchronize();
  });
}

TEST(Order, QueuedWorkOutlivesItsCommunicator) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{1});
    Gate gate(self.stream());
    EXPECT_OK(self.sum(data, 1));
    EXPECT_OK(HcclCommDestroy(std::exchange(self.comm, nullptr)));
    gate.open();
    EXPECT_EQ(self.result(data, 1), Floats{2});
  });
}

TEST_P(Collectives, RunAtEachReplayOfAGraphAndBetweenReplays) {
  run([](Rank& self) {
    float* data = self.upload(Floats{1, 1});
    aclmdlRI graph = captured(self.stream(), [&] {
      EXPECT_OK(self.sum(data, 1));
      queue_reciprocal(self.stream(), data, data + 1, 1);
    });
    EXPECT_EQ(self.result(data, 2), (Floats{1, 1}));
    EXPECT_OK(aclmdlRIExecuteAsync(graph, self.stream()));
    EXPECT_OK(self.sum(data, 1));
    EXPECT_OK(aclmdlRIExecuteAsync(graph, self.stream()));
    const auto total = static_cast<float>(self.size * self.size * self.size);
    EXPECT_EQ(self.result(data, 2), (Floats{total, 1 / total}));
    EXPECT_OK(aclmdlRIDestroy(graph));
  });
}

}  // namespace
}  // namespace foothill::test
