/* Shows what its settings do, and leaks once, so that the checker has a finding. With the argument
 * `start` it only starts the runtime; `overrun` and `collectives` add a step. */
#include <acl/acl.h>
#include <aclnnop/aclnn_reciprocal.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void* leak(void) {
  void* data = NULL;
  aclrtMalloc(&data, 4096, ACL_MEM_MALLOC_HUGE_FIRST);
  return data;
}

static uint64_t workspace_size(void* data) {
  const int64_t shape[] = {1024};
  aclTensor* tensor = aclCreateTensor(shape, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, shape, 1, data);
  uint64_t size = 0;
  aclOpExecutor* executor = NULL;
  aclnnInplaceReciprocalGetWorkspaceSize(tensor, &size, &executor);
  aclDestroyAclOpExecutor(executor);
  aclDestroyTensor(tensor);
  return size;
}

/* By name, so that the program also builds against a release that has no collectives. */
static int make_root_info(void) {
  static char root_info[8192];
  int (*make)(void*) = (int (*)(void*))dlsym(dlopen("libhccl.so", RTLD_NOW), "HcclGetRootInfo");
  return make != NULL && make(root_info) == 0;
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  uint32_t devices = 0;
  if (aclInit(NULL) != ACL_SUCCESS) {
    fprintf(stderr, "%s\n", aclGetRecentErrMsg());
    return 1;
  }
  if (strcmp(mode, "start") == 0) return 0;
  aclrtGetDeviceCount(&devices);
  aclrtSetDevice(0);
  printf("chip: %s\ndevices: %u\n", aclrtGetSocName(), devices);
  void* data = leak();
  /* Twice, for the line that counts repeats. */
  for (int i = 0; i < 2 && strcmp(mode, "overrun") == 0; ++i) aclrtMemset(data, 8192, 0, 8192);
  printf("workspace: %s\n", workspace_size(data) > 0 ? "needed" : "none");
  if (strcmp(mode, "collectives") == 0 && make_root_info()) puts("root_info: made");
  aclAppLog(ACL_INFO, "main", "client.c", 1, "logged");
  return 0;
}
