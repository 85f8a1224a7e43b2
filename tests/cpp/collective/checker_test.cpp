#include "check/checked_run.h"
#include "collective/ranks.h"

namespace foothill::test {
namespace {

// Both ranks must have the finding, and neither without the flaw.
Report expect_on_both(const std::string& finding,
                      const std::function<void(Rank&, bool flawed)>& scenario) {
  const auto run = [&](bool flawed) {
    return run_program([&] { run_ranks(2, [&](Rank& self) { scenario(self, flawed); }); });
  };
  const Report quiet = run(false);
  EXPECT_EQ(quiet.text, "");
  EXPECT_EQ(quiet.status, 0);
  Report report = run(true);
  EXPECT_EQ(report.ledger, Lines(2, finding)) << report.text;
  EXPECT_EQ(report.status, 0) << report.text;
  return report;
}

TEST(Checker, NamesBothRanksCallsInAMismatch) {
  constexpr int kFirstCall = __LINE__ + 4;
  const Report report = expect_on_both("error collective-mismatch", [](Rank& self, bool flawed) {
    float* data = ones(self);
    if (self.rank == 0) {
      EXPECT_OK(HcclBroadcast(data, 8, HCCL_DATA_TYPE_FP32, 0, self.comm, self.stream()));
    } else {
      EXPECT_OK(HcclBroadcast(data, 8 + flawed, HCCL_DATA_TYPE_FP32, 0, self.comm, self.stream()));
    }
    EXPECT_EQ(aclrtSynchronizeStream(self.stream()) != ACL_SUCCESS, flawed);
  });
  EXPECT_TRUE(report.says("HcclBroadcast (9 float32, root 0) is rank 1's call")) << report.text;
#ifdef FOOTHILL_HAS_LIBBACKTRACE
  for (const size_t finding : {0, 1}) {
    const int own = std::stoi(report.field("/calls/0/stack/0/line", finding));
    const int other = std::stoi(report.field("/calls/1/stack/0/line", finding));
    EXPECT_EQ(std::min(own, other), kFirstCall);
    EXPECT_EQ(std::max(own, other), kFirstCall + 2);
  }
#endif
}

TEST(Checker, NamesBothCallsOfAMessage) {
  const Report report = expect_on_both("error collective-mismatch", [](Rank& self, bool flawed) {
    const HcclDataType type = flawed ? HCCL_DATA_TYPE_INT32 : HCCL_DATA_TYPE_FP32;
    EXPECT_OK(self.rank == 0
                  ? HcclSend(ones(self), 8, HCCL_DATA_TYPE_FP32, 1, self.comm, self.stream())
                  : HcclRecv(blank(self), 8, type, 0, self.comm, self.stream()));
    EXPECT_EQ(aclrtSynchronizeStream(self.stream()) != ACL_SUCCESS, flawed);
  });
  EXPECT_TRUE(report.says("HcclRecv (8 int32 from rank 0) is rank 1's call")) << report.text;
}

TEST(Checker, SeesACollectiveRace) {
  const Report report = expect_on_both("error stream-race", [](Rank& self, bool flawed) {
    float* data = ones(self);
    aclrtStream consumer = self.new_stream();
    EXPECT_OK(self.sum(data, kCount));
    if (!flawed) make_wait(self, consumer, self.stream());
    queue_reciprocal(consumer, data, blank(self), kCount);
    EXPECT_OK(aclrtSynchronizeDevice());
  });
  EXPECT_TRUE(report.says("HcclAllReduce")) << report.text;
}

TEST(Checker, LetsUnwrittenBytesBeMovedButNotSummed) {
  expect_on_both("error uninitialized-read", [](Rank& self, bool flawed) {
    float* data = blank(self);
    if (!flawed) {
      EXPECT_OK(HcclAllGather(blank(self), data, kCount / 2, HCCL_DATA_TYPE_FP32, self.comm,
                              self.stream()));
    }
    EXPECT_OK(self.sum(data, kCount));
    self.synchronize();
  });
}

TEST(Checker, SeesHostMemoryAndALeak) {
  expect_on_both("error host-pointer", [](Rank& self, bool flawed) {
    Floats host(kCount);
    EXPECT_OK(HcclBroadcast(flawed ? host.data() : ones(self), kCount, HCCL_DATA_TYPE_FP32, 0,
                            self.comm, self.stream()));
    self.synchronize();
  });
  expect_on_both("warning leak", [](Rank& self, bool flawed) {
    if (flawed) self.comm = nullptr;
  });
}

}  // namespace
}  // namespace foothill::test
