// Null, stale and foreign handles, and null pointers for results, in every function that takes one.
#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_remainder.h"
#include "api/client.h"

namespace foothill::test {
namespace {

struct BadHandle {
  void* value;
  aclError status;
  const char* cause;
};

void do_nothing(void* /*data*/) {}

class BadHandles : public ClientTest {
 protected:
  // Its own kind destroyed, another kind, a real address and a made-up one.
  std::vector<BadHandle> dead_and_foreign(void* destroyed, aclError status) {
    aclIntArray* array = aclCreateIntArray(nullptr, 0);
    EXPECT_OK(aclDestroyIntArray(array));
    return {{destroyed, status, "destroyed"},
            {array, status, "is an aclIntArray"},
            {data_, status, "no handle"},
            {std::bit_cast<void*>(~uintptr_t{0}), status, "no handle"}};
  }

  std::vector<BadHandle> all_bad(void* destroyed, aclError status, aclError status_of_null) {
    std::vector<BadHandle> handles = dead_and_foreign(destroyed, status);
    handles.push_back({nullptr, status_of_null, "null"});
    return handles;
  }

  std::vector<BadHandle> bad_descriptors(void* destroyed) {
    return all_bad(destroyed, ACLNN_ERR_PARAM_INVALID, ACLNN_ERR_PARAM_NULLPTR);
  }

  void TearDown() override {
    EXPECT_OK(aclDestroyAclOpExecutor(executor_));
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_EQ(download(data_, 2), (Floats{2, 4}));
    EXPECT_EQ(result_, nullptr);
    EXPECT_EQ(size_, 7U);
  }

  float* data_ = upload(Floats{2, 4});
  aclTensor* tensor_ = tensor(data_, 2);
  aclrtEvent event_ = new_event();
  aclOpExecutor* executor_ = prepare(aclnnInplaceReciprocalGetWorkspaceSize, tensor_);
  aclOpExecutor* result_ = nullptr;
  uint64_t size_ = 7;
};

TEST_F(BadHandles, OfContexts) {
  aclrtContext destroyed = nullptr;
  EXPECT_OK(aclrtCreateContext(&destroyed, 0));
  EXPECT_OK(aclrtDestroyContext(destroyed));
  for (const auto& [bad, status, cause] :
       all_bad(destroyed, ACL_ERROR_RT_CONTEXT_NULL, ACL_ERROR_INVALID_PARAM)) {
    EXPECT_REFUSED(aclrtSetCurrentContext(bad), status, cause);
    EXPECT_REFUSED(aclrtDestroyContext(bad), status, cause);
  }
}

TEST_F(BadHandles, OfStreams) {
  aclrtStream destroyed = nullptr;
  EXPECT_OK(aclrtCreateStream(&destroyed));
  EXPECT_OK(aclrtDestroyStream(destroyed));
  EXPECT_NE(new_stream(), destroyed);
  constexpr aclrtMemcpyKind kKind = ACL_MEMCPY_DEFAULT;
  aclrtStreamStatus state{};
  for (const auto& [bad, status, cause] :
       dead_and_foreign(destroyed, ACL_ERROR_RT_STREAM_CONTEXT)) {
    EXPECT_REFUSED(aclrtSynchronizeStream(bad), status, cause);
    EXPECT_REFUSED(aclrtSynchronizeStreamWithTimeout(bad, 0), status, cause);
    EXPECT_REFUSED(aclrtStreamQuery(bad, &state), status, cause);
    EXPECT_REFUSED(aclrtStreamWaitEvent(bad, event_), status, cause);
    EXPECT_REFUSED(aclrtRecordEvent(event_, bad), status, cause);
    EXPECT_REFUSED(aclrtResetEvent(event_, bad), status, cause);
    EXPECT_REFUSED(aclrtSubscribeReport(1, bad), status, cause);
    EXPECT_REFUSED(aclrtUnSubscribeReport(1, bad), status, cause);
    EXPECT_REFUSED(aclrtLaunchCallback(do_nothing, nullptr, ACL_CALLBACK_BLOCK, bad), status,
                   cause);
    EXPECT_REFUSED(aclrtLaunchHostFunc(bad, do_nothing, nullptr), status, cause);
    EXPECT_REFUSED(aclrtMemcpyAsync(data_, 4, data_ + 1, 4, kKind, bad), status, cause);
    EXPECT_REFUSED(aclrtMemcpy2dAsync(data_, 4, data_ + 1, 4, 4, 1, kKind, bad), status, cause);
    EXPECT_REFUSED(aclrtMemsetAsync(data_, 4, 0, 4, bad), status, cause);
    EXPECT_REFUSED(aclnnInplaceReciprocal(nullptr, 0, executor_, bad), status, cause);
  }
  for (const auto& [bad, status, cause] :
       all_bad(destroyed, ACL_ERROR_RT_STREAM_CONTEXT, ACL_ERROR_INVALID_PARAM)) {
    EXPECT_REFUSED(aclrtDestroyStream(bad), status, cause);
    EXPECT_REFUSED(aclrtDestroyStreamForce(bad), status, cause);
  }
}

TEST_F(BadHandles, OfEvents) {
  aclrtEvent destroyed = nullptr;
  EXPECT_OK(aclrtCreateEvent(&destroyed));
  EXPECT_OK(aclrtDestroyEvent(destroyed));
  EXPECT_NE(new_event(), destroyed);
  aclrtEventStatus state{};
  aclrtEventRecordedStatus recorded{};
  aclrtEventWaitStatus waiting{};
  for (const auto& [bad, status, cause] :
       all_bad(destroyed, ACL_ERROR_RT_INVALID_HANDLE, ACL_ERROR_INVALID_PARAM)) {
    EXPECT_REFUSED(aclrtRecordEvent(bad, stream()), status, cause);
    EXPECT_REFUSED(aclrtResetEvent(bad, stream()), status, cause);
    EXPECT_REFUSED(aclrtStreamWaitEvent(stream(), bad), status, cause);
    EXPECT_REFUSED(aclrtQueryEvent(bad, &state), status, cause);
    EXPECT_REFUSED(aclrtQueryEventStatus(bad, &recorded), status, cause);
    EXPECT_REFUSED(aclrtQueryEventWaitStatus(bad, &waiting), status, cause);
    EXPECT_REFUSED(aclrtSynchronizeEvent(bad), status, cause);
    EXPECT_REFUSED(aclrtSynchronizeEventWithTimeout(bad, 0), status, cause);
    EXPECT_REFUSED(aclrtEventElapsedTime(data_, bad, event_), status, cause);
    EXPECT_REFUSED(aclrtEventElapsedTime(data_, event_, bad), status, cause);
    EXPECT_REFUSED(aclrtDestroyEvent(bad), status, cause);
  }
}

TEST_F(BadHandles, OfTensors) {
  aclTensor* destroyed = create_vector(data_, ACL_FLOAT, 2);
  EXPECT_OK(aclDestroyTensor(destroyed));
  EXPECT_NE(tensor(data_, 2), destroyed);
  int64_t* dims = nullptr;
  int64_t offset = 0;
  aclFormat format{};
  aclDataType type{};
  for (const auto& [handle, status, cause] : bad_descriptors(destroyed)) {
    auto* bad = static_cast<aclTensor*>(handle);
    EXPECT_REFUSED(aclGetViewShape(bad, &dims, &size_), status, cause);
    EXPECT_REFUSED(aclGetViewStrides(bad, &dims, &size_), status, cause);
    EXPECT_REFUSED(aclGetStorageShape(bad, &dims, &size_), status, cause);
    EXPECT_REFUSED(aclGetViewOffset(bad, &offset), status, cause);
    EXPECT_REFUSED(aclGetFormat(bad, &format), status, cause);
    EXPECT_REFUSED(aclGetDataType(bad, &type), status, cause);
    EXPECT_REFUSED(aclInitTensor(bad, dims, 0, type, dims, 0, format, dims, 0, data_), status,
                   cause);
    EXPECT_REFUSED(aclSetTensorAddr(executor_, 0, bad, data_), status, cause);
    EXPECT_REFUSED(aclnnReciprocalGetWorkspaceSize(bad, tensor_, &size_, &result_), status, cause);
    EXPECT_REFUSED(aclnnReciprocalGetWorkspaceSize(tensor_, bad, &size_, &result_), status, cause);
    EXPECT_REFUSED(aclDestroyTensor(bad), bad != nullptr ? status : ACLNN_SUCCESS, cause);
  }
}

TEST_F(BadHandles, OfScalars) {
  aclScalar* destroyed = aclCreateScalar(&size_, ACL_UINT64);
  EXPECT_OK(aclDestroyScalar(destroyed));
  for (const auto& [handle, status, cause] : bad_descriptors(destroyed)) {
    auto* bad = static_cast<aclScalar*>(handle);
    EXPECT_REFUSED(
        aclnnInplaceRemainderTensorScalarGetWorkspaceSize(tensor_, bad, &size_, &result_), status,
        cause);
    EXPECT_REFUSED(aclDestroyScalar(bad), bad != nullptr ? status : ACLNN_SUCCESS, cause);
  }
}

TEST_F(BadHandles, OfLists) {
  aclTensorList* destroyed = aclCreateTensorList(nullptr, 0);
  EXPECT_OK(aclDestroyTensorList(destroyed));
  for (const auto& [handle, status, cause] : bad_descriptors(destroyed)) {
    auto* bad = static_cast<aclTensorList*>(handle);
    EXPECT_REFUSED(aclGetTensorListSize(bad, &size_), status, cause);
    EXPECT_REFUSED(aclDestroyTensorList(bad), bad != nullptr ? status : ACLNN_SUCCESS, cause);
  }
}

TEST_F(BadHandles, OfExecutors) {
  aclOpExecutor* destroyed = prepare(aclnnInplaceReciprocalGetWorkspaceSize, tensor_);
  EXPECT_OK(aclDestroyAclOpExecutor(destroyed));
  for (const auto& [handle, status, cause] : bad_descriptors(destroyed)) {
    auto* bad = static_cast<aclOpExecutor*>(handle);
    EXPECT_REFUSED(aclnnInplaceReciprocal(nullptr, 0, bad, stream()), status, cause);
    EXPECT_REFUSED(aclSetAclOpExecutorRepeatable(bad), status, cause);
    EXPECT_REFUSED(aclSetTensorAddr(bad, 0, tensor_, data_), status, cause);
    EXPECT_REFUSED(aclDestroyAclOpExecutor(bad), status, cause);
  }
}

TEST_F(BadHandles, ThatAreLiveButOfAnotherKindAreLeftAlive) {
  EXPECT_REFUSED(aclrtDestroyStream(event_), ACL_ERROR_RT_STREAM_CONTEXT, "is an aclrtEvent");
  EXPECT_REFUSED(aclrtDestroyEvent(stream()), ACL_ERROR_RT_INVALID_HANDLE, "is an aclrtStream");
  EXPECT_REFUSED(aclDestroyScalar(reinterpret_cast<aclScalar*>(tensor_)), ACLNN_ERR_PARAM_INVALID,
                 "is an aclTensor");
}

TEST_F(BadHandles, NullPointersToTheRuntime) {
  constexpr aclError kStatus = ACL_ERROR_INVALID_PARAM;
  EXPECT_REFUSED(aclrtGetDeviceCount(nullptr), kStatus, "count is null");
  EXPECT_REFUSED(aclrtGetDevice(nullptr), kStatus, "deviceId is null");
  EXPECT_REFUSED(aclrtGetRunMode(nullptr), kStatus, "runMode is null");
  EXPECT_REFUSED(aclrtDeviceCanAccessPeer(nullptr, 0, 1), kStatus, "canAccessPeer is null");
  EXPECT_REFUSED(aclrtCreateContext(nullptr, 0), kStatus, "context is null");
  EXPECT_REFUSED(aclrtGetCurrentContext(nullptr), kStatus, "context is null");
  EXPECT_REFUSED(aclrtCreateStream(nullptr), kStatus, "stream is null");
  EXPECT_REFUSED(aclrtCreateStreamWithConfig(nullptr, 0, 0), kStatus, "stream is null");
  EXPECT_REFUSED(aclrtStreamQuery(stream(), nullptr), kStatus, "status is null");
  EXPECT_REFUSED(aclrtCreateEvent(nullptr), kStatus, "event is null");
  EXPECT_REFUSED(aclrtQueryEvent(event_, nullptr), kStatus, "status is null");
  EXPECT_REFUSED(aclrtQueryEventStatus(event_, nullptr), kStatus, "status is null");
  EXPECT_REFUSED(aclrtQueryEventWaitStatus(event_, nullptr), kStatus, "status is null");
  EXPECT_REFUSED(aclrtEventElapsedTime(nullptr, event_, event_), kStatus, "ms is null");
  EXPECT_REFUSED(aclrtLaunchHostFunc(stream(), nullptr, nullptr), kStatus, "func is null");
  EXPECT_REFUSED(aclrtLaunchCallback(nullptr, nullptr, ACL_CALLBACK_BLOCK, stream()), kStatus,
                 "fn is null");
  EXPECT_REFUSED(aclrtMalloc(nullptr, 1, ACL_MEM_MALLOC_HUGE_FIRST), kStatus, "devPtr is null");
  EXPECT_REFUSED(aclrtMallocHost(nullptr, 1), kStatus, "hostPtr is null");
  EXPECT_REFUSED(aclrtGetMemInfo(ACL_HBM_MEM, nullptr, &size_), kStatus, "free is null");
  EXPECT_REFUSED(aclrtGetMemInfo(ACL_HBM_MEM, &size_, nullptr), kStatus, "total is null");
}

TEST_F(BadHandles, NullPointersToGettersAndOperators) {
  constexpr aclnnStatus kStatus = ACLNN_ERR_PARAM_NULLPTR;
  int64_t* dims = nullptr;
  for (const auto getter : {aclGetViewShape, aclGetViewStrides, aclGetStorageShape}) {
    EXPECT_REFUSED(getter(tensor_, nullptr, &size_), kStatus, "null");
    EXPECT_REFUSED(getter(tensor_, &dims, nullptr), kStatus, "Num is null");
  }
  EXPECT_EQ(dims, nullptr);
  EXPECT_REFUSED(aclGetViewOffset(tensor_, nullptr), kStatus, "offset is null");
  EXPECT_REFUSED(aclGetFormat(tensor_, nullptr), kStatus, "format is null");
  EXPECT_REFUSED(aclGetDataType(tensor_, nullptr), kStatus, "dataType is null");
  EXPECT_REFUSED(aclnnInplaceReciprocalGetWorkspaceSize(tensor_, nullptr, &result_), kStatus,
                 "workspaceSize is null");
  EXPECT_REFUSED(aclnnInplaceReciprocalGetWorkspaceSize(tensor_, &size_, nullptr), kStatus,
                 "executor is null");
}

}  // namespace
}  // namespace foothill::test
