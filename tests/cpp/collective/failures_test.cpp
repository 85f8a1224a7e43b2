#include <unistd.h>

#include <cmath>
#include <csignal>
#include <thread>

#include "collective/ranks.h"

namespace foothill::test {
namespace {

constexpr HcclDataType kF32 = HCCL_DATA_TYPE_FP32;
const Environment kImpatient{{"HCCL_EXEC_TIMEOUT", "1"}};

// The stream, the watchdog's call and later calls all give the cause.
void expect_failure(const Rank& self, aclError status, HcclResult result, std::string_view cause) {
  EXPECT_REFUSED(aclrtSynchronizeStream(self.stream()), status, cause);
  HcclResult failure = HCCL_SUCCESS;
  EXPECT_OK(HcclGetCommAsyncError(self.comm, &failure));
  EXPECT_REFUSED(failure, result, cause);
  EXPECT_REFUSED(HcclBarrier(self.comm, self.stream()), result, cause);
  EXPECT_OK(aclrtSynchronizeStream(self.stream()));
}

void expect_mismatch(const Rank& self, std::string_view cause) {
  expect_failure(self, ACL_ERROR_RT_TS_ERROR, HCCL_E_PARA, cause);
}

void die_after(int microseconds) {
  std::thread([microseconds] {
    usleep(microseconds);
    die();
  }).detach();
}

// The last of three ranks makes another call than an all-reduce of 4 floats.
void expect_all_to_notice(const std::string& odd_call,
                          const std::function<HcclResult(Rank&, float*)>& call) {
  run_ranks(3, [&](Rank& self) {
    float* data = self.upload(Floats(64, 1));
    EXPECT_OK(self.sum(data, 4));
    EXPECT_OK(self.rank == 2 ? call(self, data) : self.sum(data, 4));
    const std::string usual = "calls HcclAllReduce(4 float32, sum)";
    expect_mismatch(self, self.rank == 2
                              ? "collective 2, rank 2 calls " + odd_call + ", but rank 0 " + usual
                              : usual + ", but rank 2 calls " + odd_call);
    if (self.rank != 2) {
      EXPECT_TRUE(std::isnan(Client::download(data, 4)[3]));
    }
    EXPECT_EQ(Client::download(data, 64).back(), 1);
  });
}

TEST(Mismatch, OfCountsTypesReductionsOrCollectives) {
  expect_all_to_notice("HcclAllReduce(5 float32, sum)",
                       [](Rank& self, float* data) { return self.sum(data, 5); });
  expect_all_to_notice("HcclAllReduce(0 float32, sum)",
                       [](Rank& self, float* data) { return self.sum(data, 0); });
  expect_all_to_notice("HcclAllReduce(4 int32, sum)", [](Rank& self, float* data) {
    return HcclAllReduce(data, data, 4, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, self.comm,
                         self.stream());
  });
  expect_all_to_notice("HcclAllReduce(4 float32, max)", [](Rank& self, float* data) {
    return HcclAllReduce(data, data, 4, kF32, HCCL_REDUCE_MAX, self.comm, self.stream());
  });
  expect_all_to_notice("HcclBroadcast(4 float32, root 1)", [](Rank& self, float* data) {
    return HcclBroadcast(data, 4, kF32, 1, self.comm, self.stream());
  });
  expect_all_to_notice("HcclBarrier()", [](Rank& self, float* /*data*/) {
    return HcclBarrier(self.comm, self.stream());
  });
}

TEST(Mismatch, OfRoots) {
  run_ranks(2, [](Rank& self) {
    EXPECT_OK(HcclBroadcast(self.upload(Floats{1}), 1, kF32, self.rank, self.comm, self.stream()));
    expect_mismatch(self, "rank 1 calls HcclBroadcast(1 float32, root 1)");
  });
}

TEST(Mismatch, OfTwoRanksCountsFailsTheThirdToo) {
  run_ranks(3, [](Rank& self) {
    const std::array<uint64_t, 3> ones{1, 1, 1};
    const std::array<uint64_t, 3> expected{1, self.rank == 2 ? 2U : 1U, 1};
    const std::array<uint64_t, 3> places{0, 2, 4};
    EXPECT_OK(HcclAlltoAllV(self.upload(Floats(6)), ones.data(), places.data(), kF32,
                            self.upload(Floats(6)), expected.data(), places.data(), kF32, self.comm,
                            self.stream()));
    expect_mismatch(self, "rank 2 calls HcclAlltoAllV(2 float32 from rank 1)");
  });
}

TEST(Mismatch, OfASendAndItsReceive) {
  for (const int received : {3, 5}) {
    run_ranks(2, [&](Rank& self) {
      float* data = self.upload(Floats(8));
      EXPECT_OK(self.rank == 0 ? HcclSend(data, 4, kF32, 1, self.comm, self.stream())
                               : HcclRecv(data, received, kF32, 0, self.comm, self.stream()));
      expect_mismatch(self, "rank 0 calls HcclSend(4 float32 to rank 1)");
    });
  }
}

TEST(Absence, OfARankThatSkipsACollective) {
  run_ranks(
      3,
      [](Rank& self) {
        if (self.rank == 1) return;
        EXPECT_OK(self.sum(self.upload(Floats{1}), 1));
        expect_failure(
            self, ACL_ERROR_RT_TASK_TIMEOUT, HCCL_E_TIMEOUT,
            "rank 1 did not reach collective 1, HcclAllReduce(1 float32, sum), within 1 s");
      },
      kImpatient);
}

TEST(Absence, OfAReceiverWhenBothSendFirst) {
  run_ranks(
      2,
      [](Rank& self) {
        EXPECT_OK(
            HcclSend(self.upload(Floats{1}), 1, kF32, 1 - self.rank, self.comm, self.stream()));
        const aclError status = aclrtSynchronizeStream(self.stream());
        // The first to run out of time closes the connection.
        if (status == ACL_ERROR_RT_LOST_HEARTBEAT) return;
        EXPECT_REFUSED(status, ACL_ERROR_RT_TASK_TIMEOUT, "both send first");
      },
      kImpatient);
}

TEST(Death, BeforeOrWhileTheOthersWait) {
  for (const int delay : {0, 200'000}) {
    run_ranks(3, [&](Rank& self) {
      EXPECT_OK(HcclBarrier(self.comm, self.stream()));
      self.synchronize();
      usleep(self.rank == 2 ? delay : 100'000);
      if (self.rank == 2) die();
      EXPECT_OK(self.sum(self.upload(Floats{1}), 1));
      expect_failure(self, ACL_ERROR_RT_LOST_HEARTBEAT, HCCL_E_REMOTE, "2 has closed");
    });
  }
}

TEST(Death, AmidTheDataGivesNoWrongSum) {
  constexpr size_t kCount = 1'000'000;
  for (const int delay : {11'000, 23'000, 37'000}) {
    run_ranks(2, [&](Rank& self) {
      float* in = self.upload(Floats(kCount, 1));
      float* out = self.upload(Floats(kCount));
      if (self.rank == 1) die_after(delay);
      while (true) {
        EXPECT_OK(HcclAllReduce(in, out, kCount, kF32, HCCL_REDUCE_SUM, self.comm, self.stream()));
        const aclError status = aclrtSynchronizeStream(self.stream());
        const Floats sums = Client::download(out, kCount);
        if (status == ACL_SUCCESS) {
          ASSERT_TRUE(sums == Floats(kCount, 2));
          continue;
        }
        EXPECT_EQ(status, ACL_ERROR_RT_LOST_HEARTBEAT);
        EXPECT_TRUE(std::all_of(sums.begin(), sums.end(), [](float x) { return std::isnan(x); }));
        return;
      }
    });
  }
}

// Nearly all the time goes into one transfer, so that is where the death comes.
TEST(Death, AmidOneLongMessageNeedsNoTimeout) {
  constexpr size_t kCount = 16'000'000;
  for (const int victim : {0, 1}) {
    run_ranks(2, [&](Rank& self) {
      float* data = self.upload(Floats(kCount));
      aclError status = ACL_SUCCESS;
      for (int round = 0; status == ACL_SUCCESS; ++round) {
        if (round == 1 && self.rank == victim) die_after(5'000);
        EXPECT_OK(HcclBroadcast(data, kCount, kF32, 0, self.comm, self.stream()));
        status = aclrtSynchronizeStream(self.stream());
      }
      EXPECT_REFUSED(status, ACL_ERROR_RT_LOST_HEARTBEAT, "has closed");
    });
  }
}

// As with the workers of PyTorch's DataLoader.
TEST(Death, IsSeenWhileAForkedChildLives) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{0});
    if (self.rank == 1) {
      const int child = fork_child();
      if (child == 0) _exit(pause());
      data = self.upload(Floats{static_cast<float>(child)});
    }
    EXPECT_OK(self.sum(data, 1));
    const auto child = static_cast<int>(self.result(data, 1).front());
    if (self.rank == 1) die();
    EXPECT_OK(self.sum(data, 1));
    EXPECT_REFUSED(aclrtSynchronizeStream(self.stream()), ACL_ERROR_RT_LOST_HEARTBEAT, "rank 1");
    ASSERT_GT(child, 1);
    EXPECT_EQ(kill(child, SIGKILL), 0);
  });
}

TEST(Failure, KeepsItsCauseWhenItEndsAnotherStreamsWait) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats(8));
    aclrtStream waiting = self.new_stream();
    EXPECT_OK(HcclRecv(data + 4, 1, kF32, 1 - self.rank, self.comm, waiting));
    EXPECT_OK(self.sum(data, 1 + self.rank));
    EXPECT_REFUSED(aclrtSynchronizeStream(waiting), ACL_ERROR_RT_TS_ERROR, "but rank");
    EXPECT_REFUSED(aclrtSynchronizeStream(self.stream()), ACL_ERROR_RT_TS_ERROR, "but rank");
  });
}

// As torch-npu does it: the collective has a stream of its own, which is never synchronised.
TEST(Failure, ReachesWhoeverWaitsForTheResult) {
  run_ranks(2, [](Rank& self) {
    aclrtStream consumer = self.new_stream();
    aclrtEvent done = self.new_event();
    EXPECT_OK(self.sum(self.upload(Floats{1, 1}), 1 + self.rank));
    EXPECT_OK(aclrtRecordEvent(done, self.stream()));
    EXPECT_OK(aclrtStreamWaitEvent(consumer, done));
    EXPECT_REFUSED(aclrtSynchronizeStream(consumer), ACL_ERROR_RT_TS_ERROR, "but rank");
    EXPECT_REFUSED(aclrtSynchronizeEvent(done), ACL_ERROR_RT_TS_ERROR, "but rank");
    EXPECT_REFUSED(aclrtSynchronizeDevice(), ACL_ERROR_RT_TS_ERROR, "but rank");
    EXPECT_OK(aclrtSynchronizeDevice());
  });
}

TEST(Refusals, NameTheArgumentAndLeaveTheGroupUsable) {
  run_ranks(2, [](Rank& self) {
    float* data = self.upload(Floats{1, 1});
    HcclComm comm = self.comm;
    aclrtStream stream = self.stream();
    const auto expect_refused = [](HcclResult result, std::string_view cause) {
      EXPECT_REFUSED(result, HCCL_E_PARA, cause);
    };
    const HcclResult of_null = self.sum(nullptr, 1);
    EXPECT_REFUSED(of_null, HCCL_E_PTR, "sendBuf is null");
    expect_refused(self.sum(data, 3), "sendBuf spans bytes [0, 12) of an allocation of 8");
    expect_refused(self.sum(data, UINT64_MAX), "above the limit");
    expect_refused(self.sum(reinterpret_cast<float*>(reinterpret_cast<char*>(data) + 1), 1),
                   "multiple of 4 bytes");
    expect_refused(HcclAllGather(data, data, 2, kF32, comm, stream), "recvBuf spans");
    expect_refused(HcclAllReduce(data, data, 1, kF32, unlisted<HcclReduceOp>(4), comm, stream),
                   "op is 4");
    expect_refused(HcclBroadcast(data, 1, unlisted<HcclDataType>(99), 0, comm, stream),
                   "dataType is 99");
    expect_refused(
        HcclAllReduce(data, data, 1, HCCL_DATA_TYPE_FP8E5M2, HCCL_REDUCE_SUM, comm, stream),
        "can be moved but not reduced");
    expect_refused(HcclBroadcast(data, 1, kF32, 2, comm, stream), "root is 2");
    expect_refused(HcclAlltoAll(data, 1, kF32, data, 0, kF32, comm, stream), "recvCount is 0");
    const std::array<uint64_t, 2> ones{1, 1};
    const std::array<uint64_t, 2> far{0, uint64_t{1} << 40U};
    expect_refused(HcclAlltoAllV(data, ones.data(), far.data(), kF32, data, ones.data(),
                                 ones.data(), kF32, comm, stream),
                   "sendBuf spans");
    EXPECT_REFUSED(HcclAlltoAllV(data, ones.data(), ones.data(), kF32, data, nullptr, ones.data(),
                                 kF32, comm, stream),
                   HCCL_E_PTR, "recvCounts is null");
    expect_refused(HcclSend(data, 1, kF32, 2, comm, stream), "destRank is 2");
    expect_refused(HcclRecv(data, 1, kF32, self.rank, comm, stream), "names itself");
    EXPECT_REFUSED(HcclBatchSendRecv(nullptr, 1, comm, stream), HCCL_E_PTR, "sendRecvInfo is null");
    expect_refused(HcclGroupEnd(), "has not called HcclGroupStart");
    EXPECT_REFUSED(HcclBarrier(nullptr, stream), HCCL_E_PTR, "comm is null");
    expect_refused(HcclBarrier(stream, stream), "aclrtStream");
    expect_refused(HcclBarrier(comm, comm), "HcclComm");

    HcclComm other = nullptr;
    const HcclRootInfo blank{};
    expect_refused(HcclCommInitRootInfo(2, &blank, 0, &other), "rootInfo is not from");
    expect_refused(HcclCommInitRootInfo(2, &self.info, 2, &other), "rank is 2");
    expect_refused(HcclCommInitRootInfo(257, &self.info, 0, &other), "1 to 256 ranks");
    std::array<uint32_t, 2> members{0, 0};
    expect_refused(HcclCreateSubCommConfig(&comm, 2, members.data(), 1, 0, nullptr, &other),
                   "rankIds has 0 twice");

    EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    EXPECT_OK(self.sum(data, 1));
    expect_refused(HcclSend(data, 1, HCCL_DATA_TYPE_FP32, 1 - self.rank, comm, stream),
                   "capturing a graph");
    aclmdlRI graph = nullptr;
    EXPECT_OK(aclmdlRICaptureEnd(stream, &graph));

    EXPECT_OK(self.sum(data, 2));
    EXPECT_EQ(self.result(data, 2), (Floats{2, 2}));
    EXPECT_OK(HcclCommDestroy(std::exchange(self.comm, nullptr)));
    expect_refused(HcclCommDestroy(comm), "destroyed");
    EXPECT_REFUSED(aclmdlRIExecuteAsync(graph, stream), ACL_ERROR_INVALID_PARAM,
                   "HcclAllReduce on a communicator that was destroyed");
    EXPECT_OK(aclmdlRIDestroy(graph));
  });
}

}  // namespace
}  // namespace foothill::test
