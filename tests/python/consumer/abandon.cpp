// Loads the libraries, queues long work and leaves without waiting for it.
// With the argument "dlclose", it unloads them first and lingers while the work runs.
#include <acl/acl.h>
#include <aclnnop/aclnn_uniform.h>
#include <dlfcn.h>
#include <unistd.h>

#include <string_view>

#define CALL(function, ...) \
  reinterpret_cast<decltype(&function)>(dlsym(RTLD_DEFAULT, #function))(__VA_ARGS__)

int main(int argc, char** argv) {
  void* libraries[] = {dlopen("libopapi.so", RTLD_NOW | RTLD_GLOBAL),
                       dlopen("libnnopbase.so", RTLD_NOW | RTLD_GLOBAL),
                       dlopen("libascendcl.so", RTLD_NOW | RTLD_GLOBAL)};
  for (void* library : libraries) {
    if (library == nullptr) return 1;
  }

  const int64_t shape[] = {int64_t{1} << 23};
  aclrtStream stream = nullptr;
  void* data = nullptr;
  if (CALL(aclInit, nullptr) || CALL(aclrtSetDevice, 0) || CALL(aclrtCreateStream, &stream) ||
      CALL(aclrtMalloc, &data, shape[0] * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST)) {
    return 2;
  }
  aclTensor* tensor =
      CALL(aclCreateTensor, shape, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 1, data);
  for (uint64_t offset = 0; offset < 30; ++offset) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    if (CALL(aclnnInplaceUniformGetWorkspaceSize, tensor, 0, 1, 0, offset, &size, &executor) ||
        CALL(aclnnInplaceUniform, nullptr, size, executor, stream)) {
      return 3;
    }
  }

  if (argc > 1 && std::string_view(argv[1]) == "dlclose") {
    for (void* library : libraries) {
      if (dlclose(library) != 0) return 4;
    }
    usleep(20'000);
  }
  puts("left");
}
