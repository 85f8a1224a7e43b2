// Two processes add their ranks' numbers through the Gloo plug-in.
#include <acl/acl.h>
#include <gnu/libc-version.h>
#include <hccl/hccl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

void check(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "status %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(1);
}

}  // namespace

int main() {
  std::array<int, 2> ends{};
  check(pipe(ends.data()));
  const pid_t child = fork();
  const unsigned rank = child == 0 ? 1 : 0;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  HcclRootInfo root{};
  if (rank == 0) check(HcclGetRootInfo(&root));
  const ssize_t moved =
      rank == 0 ? write(ends[1], &root, sizeof root) : read(ends[0], &root, sizeof root);
  check(moved == sizeof root ? 0 : 1);

  HcclComm group = nullptr;
  aclrtStream stream = nullptr;
  void* data = nullptr;
  float value = rank == 0 ? 1 : 2;
  check(HcclCommInitRootInfo(2, &root, rank, &group));
  check(aclrtCreateStream(&stream));
  check(aclrtMalloc(&data, sizeof value, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclrtMemcpy(data, sizeof value, &value, sizeof value, ACL_MEMCPY_HOST_TO_DEVICE));
  check(HcclAllReduce(data, data, 1, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, group, stream));
  check(aclrtSynchronizeStream(stream));
  check(aclrtMemcpy(&value, sizeof value, data, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST));
  check(HcclCommDestroy(group));
  if (rank == 1) return 0;

  int status = 0;
  waitpid(child, &status, 0);
  std::printf("the sum is %g, with glibc %s\n", value, gnu_get_libc_version());
  return status == 0 ? 0 : 1;
}
