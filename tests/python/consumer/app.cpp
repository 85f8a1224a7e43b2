// A client that uses all three libraries. It prints the reciprocals of 1, 2, 4 and 8.
#include <acl/acl.h>
#include <aclnnop/aclnn_reciprocal.h>

static void Check(int status) {
  if (status == ACL_SUCCESS) return;
  fprintf(stderr, "status %d: %s\n", status, aclGetRecentErrMsg());
  exit(1);
}

int main() {
  float values[] = {1, 2, 4, 8};
  const int64_t shape[] = {4};
  aclrtStream stream = nullptr;
  void* data = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));
  Check(aclrtMalloc(&data, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMemcpy(data, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE));

  aclTensor* tensor =
      aclCreateTensor(shape, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 1, data);
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  Check(aclnnInplaceReciprocalGetWorkspaceSize(tensor, &workspace_size, &executor));
  Check(aclnnInplaceReciprocal(nullptr, workspace_size, executor, stream));
  Check(aclrtSynchronizeStream(stream));
  Check(aclrtMemcpy(values, sizeof values, data, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST));
  printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

  Check(aclDestroyTensor(tensor));
  Check(aclrtFree(data));
  Check(aclrtDestroyStream(stream));
  Check(aclFinalize());
}
