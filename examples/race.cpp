// A program with a bug that usually goes unnoticed. docs/checker.md finds it and fixes it.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "aclnnop/aclnn_reciprocal.h"

namespace {

constexpr int64_t kCount = 4;
using Values = std::array<float, kCount>;

void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(EXIT_FAILURE);
}

// Computes data = 1 / data on a stream, and waits for that stream.
void invert(void* data, aclrtStream stream) {
  const int64_t stride = 1;
  aclTensor* tensor =
      aclCreateTensor(&kCount, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &kCount, 1, data);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  check(aclnnInplaceReciprocalGetWorkspaceSize(tensor, &size, &executor));
  void* workspace = nullptr;
  if (size > 0) check(aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclnnInplaceReciprocal(workspace, size, executor, stream));
  check(aclrtSynchronizeStream(stream));
  if (size > 0) check(aclrtFree(workspace));
  check(aclDestroyTensor(tensor));
}

}  // namespace

int main() {
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  aclrtStream upload = nullptr;
  aclrtStream compute = nullptr;
  check(aclrtCreateStream(&upload));
  check(aclrtCreateStream(&compute));
  Values values{1, 2, 4, 8};
  const size_t bytes = sizeof values;
  void* data = nullptr;
  check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));

  check(aclrtMemcpyAsync(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE, upload));
  // Something is missing here.
  invert(data, compute);

  check(aclrtSynchronizeDevice());
  check(aclrtMemcpy(values.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
  std::printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

  check(aclrtFree(data));
  check(aclrtDestroyStream(upload));
  check(aclrtDestroyStream(compute));
  check(aclrtResetDevice(0));
  check(aclFinalize());
}
