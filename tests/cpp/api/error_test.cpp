// A thread's last error, and the exception callback.
#include <thread>

#include "api/client.h"

namespace foothill::test {
namespace {

using Errors = ClientTest;

TEST_F(Errors, TheLastOneStaysWithItsThreadUntilItIsTaken) {
  EXPECT_REFUSED(aclrtSetDevice(999), ACL_ERROR_RT_INVALID_DEVICEID, "999");
  EXPECT_OK(aclrtSynchronizeDevice());
  std::thread([] { EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), ACL_SUCCESS); }).join();
  EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_INVALID_DEVICEID);
  EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_INVALID_DEVICEID);
  EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), ACL_SUCCESS);
  EXPECT_REFUSED(aclrtGetLastError(unlisted<aclrtLastErrLevel>(1)), ACL_ERROR_INVALID_PARAM,
                 "is 1");
}

TEST_F(Errors, TheCallbackGetsEachFaultOnce) {
  struct Seen {
    uint32_t task, stream, thread, device, status;
  };
  static std::vector<Seen> seen;
  static const aclrtExceptionInfo* kept = nullptr;
  seen.clear();
  EXPECT_OK(aclrtSetExceptionInfoCallback([](aclrtExceptionInfo* info) {
    int32_t device = -1;
    EXPECT_OK(aclrtGetDevice(&device));
    kept = info;
    seen.push_back({aclrtGetTaskIdFromExceptionInfo(info), aclrtGetStreamIdFromExceptionInfo(info),
                    aclrtGetThreadIdFromExceptionInfo(info),
                    aclrtGetDeviceIdFromExceptionInfo(info),
                    aclrtGetErrorCodeFromExceptionInfo(info)});
  }));
  for (int round = 0; round < 2; ++round) {
    queue_fault(stream());
    EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "index");
    EXPECT_OK(aclrtSynchronizeStream(stream()));
  }
  EXPECT_OK(aclrtSetExceptionInfoCallback(nullptr));
  int32_t id = -1;
  EXPECT_OK(aclrtStreamGetId(stream(), &id));
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_EQ(seen[1].task, seen[0].task + 1);
  EXPECT_EQ(seen[0].stream, static_cast<uint32_t>(id));
  EXPECT_EQ(seen[0].thread, static_cast<uint32_t>(gettid()));
  EXPECT_EQ(seen[0].device, 0U);
  EXPECT_EQ(seen[0].status, uint32_t{ACL_ERROR_RT_VECTOR_CORE_EXCEPTION});
  EXPECT_EQ(aclrtGetTaskIdFromExceptionInfo(kept), UINT32_MAX);
}

}  // namespace
}  // namespace foothill::test
