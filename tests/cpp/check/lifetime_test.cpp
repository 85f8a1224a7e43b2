// out-of-bounds, use-after-free, executor-reuse, context and leak.
#include "aclnnop/aclnn_reciprocal.h"
#include "check/checked_run.h"

namespace foothill::test {
namespace {

const Lines kOutOfBounds{"error out-of-bounds"};
const Lines kUseAfterFree{"error use-after-free"};
const Lines kContextWarning{"warning context"};

aclOpExecutor* reciprocal_into(Client& client, aclTensor* out) {
  return prepare(aclnnReciprocalGetWorkspaceSize, client.tensor(ones(client), kCount), out);
}

TEST(OutOfBounds, IsFoundInAViewWhoseAccessIsNotMade) {
  const Report report = expect_findings(kOutOfBounds, [](Client& client, bool flawed) {
    float* out = client.upload(Floats(kCount, 5));
    aclOpExecutor* executor =
        reciprocal_into(client, client.tensor(out, kCount, 1, flawed ? 1 : 0));
    EXPECT_EQ(aclnnReciprocal(nullptr, 0, executor, client.stream()) != ACL_SUCCESS, flawed);
    if (flawed) EXPECT_OK(aclDestroyAclOpExecutor(executor));
    synchronize(client.stream());
    EXPECT_EQ(Client::download(out + 1, 1)[0], flawed ? 5 : 1);
  });
  EXPECT_TRUE(report.says("bytes [4, 4100) of 4096 bytes of device memory")) << report.text;
}

TEST(OutOfBounds, IsFoundInACopyThatStartsWellOutside) {
  for (const int64_t offset : {-100, 3000}) {
    expect_findings(kOutOfBounds, [&](Client& client, bool flawed) {
      const float value = 0;
      float* target = blank(client) + (flawed ? offset : kCount - 1);
      EXPECT_EQ(aclrtMemcpy(target, 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE) != ACL_SUCCESS,
                flawed);
    });
  }
}

TEST(UseAfterFree, IsFoundSoonAndLongAfter) {
  for (const int frees_between : {0, 1000}) {
    const Report report = expect_findings(kUseAfterFree, [&](Client& /*client*/, bool flawed) {
      void* data = allocate_device(64);
      if (flawed) EXPECT_OK(aclrtFree(data));
      for (int i = 0; i < frees_between; ++i) EXPECT_OK(aclrtFree(allocate_device(64)));
      EXPECT_EQ(aclrtMemset(data, 64, 0, 64) != ACL_SUCCESS, flawed);
      if (!flawed) EXPECT_OK(aclrtFree(data));
    });
    EXPECT_TRUE(report.says("aclrtFree freed the memory")) << report.text;
  }
}

TEST(UseAfterFree, IsFoundInASecondFree) {
  expect_findings(kUseAfterFree, [](Client& /*client*/, bool flawed) {
    void* data = allocate_device(64);
    EXPECT_OK(aclrtFree(data));
    EXPECT_EQ(aclrtFree(flawed ? data : allocate_device(64)) != ACL_SUCCESS, flawed);
  });
}

TEST(UseAfterFree, IsFoundInAFreeThatQueuedWorkMayOutlast) {
  expect_findings(kUseAfterFree, [](Client& client, bool flawed) {
    auto* data = static_cast<uint8_t*>(allocate_device(64));
    queue_fill(client.stream(), data + 9, 0);
    if (!flawed) synchronize(client.stream());
    EXPECT_OK(aclrtFree(data));
  });
}

TEST(UseAfterFree, IsFoundWhenTheHostReadsFreedPinnedMemory) {
  expect_findings(kUseAfterFree, [](Client& /*client*/, bool flawed) {
    float* pinned = allocate_pinned(64);
    if (!flawed) load(pinned);
    EXPECT_OK(aclrtFreeHost(pinned));
    if (flawed) load(pinned);
  });
}

TEST(UseAfterFree, IsFoundInEachKindOfHandle) {
  const Report report =
      expect_findings(Lines(3, kUseAfterFree[0]), [](Client& /*client*/, bool flawed) {
        aclrtStream stream = nullptr;
        aclrtEvent event = nullptr;
        EXPECT_OK(aclrtCreateStream(&stream));
        EXPECT_OK(aclrtCreateEvent(&event));
        aclTensor* tensor = create_vector(nullptr, ACL_FLOAT, 1);
        EXPECT_OK(aclrtDestroyStream(stream));
        EXPECT_OK(aclrtDestroyEvent(event));
        EXPECT_OK(aclDestroyTensor(tensor));
        if (!flawed) return;
        aclrtSynchronizeStream(stream);
        aclrtSynchronizeEvent(event);
        aclDestroyTensor(tensor);
      });
  EXPECT_EQ(report.field("/background/0/call", 0), "aclrtDestroyStream");
  EXPECT_EQ(report.field("/background/1/call", 2), "aclCreateTensor");
}

TEST(UseAfterFree, IsFoundInAListWhoseMemberWasDestroyed) {
  expect_findings(kUseAfterFree, [](Client& /*client*/, bool flawed) {
    aclTensor* member = create_vector(nullptr, ACL_FLOAT, 1);
    aclTensorList* list = aclCreateTensorList(&member, 1);
    if (flawed) EXPECT_OK(aclDestroyTensor(member));
    EXPECT_OK(aclDestroyTensorList(list));
  });
}

TEST(ExecutorReuse, IsFoundUnlessItIsRepeatable) {
  const Report report = expect_findings({"error executor-reuse"}, [](Client& client, bool flawed) {
    aclOpExecutor* executor = reciprocal_into(client, client.tensor(blank(client), kCount));
    if (!flawed) EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
    EXPECT_OK(aclnnReciprocal(nullptr, 0, executor, client.stream()));
    EXPECT_EQ(aclnnReciprocal(nullptr, 0, executor, client.stream()) != ACL_SUCCESS, flawed);
    if (!flawed) EXPECT_OK(aclDestroyAclOpExecutor(executor));
  });
  EXPECT_TRUE(report.says("aclnnReciprocal on stream 1 consumed it")) << report.text;
  EXPECT_TRUE(report.says("aclnnReciprocalGetWorkspaceSize made it"));
}

TEST(Context, IsAnErrorWhereItIsNeededButNotWhereItIsAskedFor) {
  expect_findings({"error context"}, [](Client& /*client*/, bool flawed) {
    on_another_thread([&] {
      aclrtStream stream = nullptr;
      int32_t device = 0;
      EXPECT_EQ(flawed ? aclrtCreateStream(&stream) : aclrtGetDevice(&device),
                ACL_ERROR_RT_CONTEXT_NULL);
    });
  });
}

TEST(Context, IsAWarningWhereItsLackIsTolerated) {
  expect_findings(kContextWarning, [](Client& client, bool flawed) {
    on_another_thread([&] {
      if (!flawed) EXPECT_OK(aclrtSetDevice(0));
      synchronize(client.stream());
    });
  });
}

TEST(Context, IsAWarningForAStreamOfAnotherDevice) {
  expect_findings(kContextWarning, [](Client& client, bool flawed) {
    EXPECT_OK(aclrtSetDevice(flawed ? 1 : 0));
    synchronize(client.stream());
    EXPECT_OK(aclrtSetDevice(0));
  });
}

TEST(Context, IsAWarningForUseAfterTheLastUsersReset) {
  expect_findings(Lines(2, kContextWarning[0]), [](Client& /*client*/, bool flawed) {
    EXPECT_OK(aclrtSetDevice(1));
    if (!flawed) EXPECT_OK(aclrtSetDevice(1));
    aclrtStream stream = nullptr;
    EXPECT_OK(aclrtCreateStream(&stream));
    void* data = allocate_device(8);
    EXPECT_OK(aclrtResetDevice(1));
    EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT_OK(aclrtFree(data));
    EXPECT_OK(aclrtSetDevice(1));
    synchronize(nullptr);
    EXPECT_OK(aclrtFree(allocate_device(8)));
    EXPECT_OK(aclrtSetDevice(0));
  });
}

TEST(Context, StopsCountingAsAUserOnceItIsDestroyed) {
  expect_findings(kContextWarning, [](Client& /*client*/, bool flawed) {
    EXPECT_OK(aclrtSetDevice(1));
    aclrtContext context = nullptr;
    EXPECT_OK(aclrtCreateContext(&context, 1));
    void* data = allocate_device(8);
    if (flawed) EXPECT_OK(aclrtDestroyContext(context));
    EXPECT_OK(aclrtResetDevice(1));
    EXPECT_OK(aclrtFree(data));
    EXPECT_OK(aclrtSetDevice(0));
  });
}

TEST(Context, IsAWarningForAStreamThatOutlivesIt) {
  const Report report = expect_findings(kContextWarning, [](Client& client, bool flawed) {
    aclrtContext context = nullptr;
    aclrtStream stream = nullptr;
    EXPECT_OK(aclrtCreateContext(&context, 0));
    EXPECT_OK(aclrtCreateStream(&stream));
    if (!flawed) EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT_OK(aclrtDestroyContext(context));
    if (flawed) EXPECT_OK(aclrtDestroyStream(stream));
    synchronize(client.stream());
  });
  EXPECT_EQ(report.field("/background/0/call"), "aclrtDestroyContext");
}

TEST(Context, IsAWarningForUseAfterFinalising) {
  const Report report = expect_findings(kContextWarning, [](Client& /*client*/, bool flawed) {
    EXPECT_OK(aclInit(nullptr));
    void* data = allocate_device(8);
    if (!flawed) EXPECT_OK(aclrtFree(data));
    EXPECT_OK(aclFinalize());
    if (flawed) EXPECT_OK(aclrtFree(data));
    EXPECT_OK(aclInit(nullptr));
  });
  EXPECT_EQ(report.field("/background/0/call"), "aclFinalize");
}

TEST(Leak, IsGroupedByWhereItWasMade) {
  const Report report = expect_findings(Lines(3, "warning leak"), [](Client& client, bool flawed) {
    for (int i = 0; i < 3; ++i) {
      void* data = allocate_device(100);
      if (!flawed) EXPECT_OK(aclrtFree(data));
    }
    aclTensor* tensor = create_vector(nullptr, ACL_FLOAT, kCount);
    aclOpExecutor* executor = reciprocal_into(client, tensor);
    if (flawed) return;
    EXPECT_OK(aclDestroyTensor(tensor));
    EXPECT_OK(aclDestroyAclOpExecutor(executor));
  });
  EXPECT_TRUE(report.says("3 device allocations, 300 bytes in all")) << report.text;
  EXPECT_TRUE(report.says("1 aclTensor\n"));
  EXPECT_TRUE(report.says("1 aclOpExecutor\n"));
}

TEST(Leak, IsNotWhatAnEarlyExitHandlerFrees) {
  static void* data = nullptr;
  const Report report = run_program([] {
    std::atexit([] { aclrtFree(data); });
    EXPECT_OK(aclrtSetDevice(0));
    data = allocate_device(8);
  });
  EXPECT_EQ(report.text, "");
}

TEST(ParkedStream, StillOrdersItsEarlierWork) {
  const Report report = run_checked([](Client& client) {
    float* data = ones(client);
    aclrtContext context = nullptr;
    aclrtStream stream = nullptr;
    EXPECT_OK(aclrtCreateContext(&context, 0));
    EXPECT_OK(aclrtCreateStream(&stream));
    queue_reciprocal(stream, data, data, kCount);
    EXPECT_OK(aclrtDestroyContext(context));
    EXPECT_OK(aclrtDestroyStream(stream));
    Client::download(data, kCount);
  });
  EXPECT_EQ(report.ledger, Lines{"warning context"}) << report.text;
}

}  // namespace
}  // namespace foothill::test
