// Entry points that allocate and free.
#include <algorithm>

#include "acl/acl.h"
#include "base/boundary.h"
#include "runtime/allocations.h"
#include "runtime/backend_choice.h"
#include "runtime/context.h"

using namespace foothill;

namespace {

void allocate_on_device(void** pointer, size_t size, int policy) {
  void*& result = required("devPtr", pointer);
  const int pages = policy & ~(ACL_MEM_TYPE_LOW_BAND_WIDTH | ACL_MEM_TYPE_HIGH_BAND_WIDTH);
  if (pages < ACL_MEM_MALLOC_HUGE_FIRST || pages > ACL_MEM_MALLOC_HUGE1G_ONLY_P2P) {
    fail(ACL_ERROR_INVALID_PARAM,
         "policy is {}; pass an aclrtMemMallocPolicy such as ACL_MEM_MALLOC_HUGE_FIRST", policy);
  }
  result = allocate(size, current_context().device);
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return guarded(__func__, [&] { allocate_on_device(devPtr, size, enum_value(policy)); });
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return guarded(__func__, [&] { allocate_on_device(devPtr, size, enum_value(policy)); });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return guarded(__func__, [&] {
    void*& result = required("hostPtr", hostPtr);
    result = allocate(size, Allocation::kHost);
  });
}

aclError aclrtFree(void* devPtr) {
  return guarded(__func__,
                 [&] { free_device_memory(&required("devPtr", static_cast<std::byte*>(devPtr))); });
}

aclError aclrtFreeHost(void* hostPtr) {
  return guarded(__func__,
                 [&] { free_host_memory(&required("hostPtr", static_cast<std::byte*>(hostPtr))); });
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total) {
  return guarded(__func__, [&] {
    size_t& free_bytes = required("free", free);
    size_t& total_bytes = required("total", total);
    const int kind = enum_value(attr);
    if (kind < ACL_DDR_MEM || kind > ACL_HBM_MEM_P2P_NORMAL) {
      fail(ACL_ERROR_INVALID_PARAM, "attr is {}; pass an aclrtMemAttr such as ACL_HBM_MEM", kind);
    }
    const int device = current_context().device;
    const int64_t capacity = backend().capacity(device);
    total_bytes = capacity;
    free_bytes =
        std::clamp<int64_t>(capacity - bytes_in_use(device), 0, backend().available(device));
  });
}
