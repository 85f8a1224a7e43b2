// Entry points that allocate, map and free.
#include <unistd.h>

#include <algorithm>

#include "acl/acl.h"
#include "base/boundary.h"
#include "plan/virtual_memory.h"
#include "runtime/address_space.h"
#include "runtime/allocations.h"
#include "runtime/backend_choice.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/device_memory.h"
#include "runtime/host_registrations.h"
#include "runtime/shared_allocations.h"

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

void check_device_range(const void* pointer, size_t size) {
  if (size == 0 || size > kMaxSpanBytes) {
    fail(ACL_ERROR_INVALID_PARAM, "size is {}; pass 1 to {}", size, kMaxSpanBytes);
  }
  if (!check_access("devPtr", pointer, {0, static_cast<int64_t>(size)}, ACL_ERROR_INVALID_PARAM)) {
    fail(ACL_ERROR_INVALID_PARAM, "devPtr is {}; pass memory from aclrtMallocCached", pointer);
  }
}

void check_attribute(const char* name, int kind) {
  if (kind < ACL_DDR_MEM || kind > ACL_HBM_MEM_P2P_NORMAL) {
    fail(ACL_ERROR_INVALID_PARAM, "{} is {}; pass an aclrtMemAttr such as ACL_HBM_MEM", name, kind);
  }
}

template <class Value>
void require_value(const char* name, Value value, Value wanted, const char* wanted_name) {
  if (value != wanted) fail(ACL_ERROR_INVALID_PARAM, "{} is {}; pass {}", name, value, wanted_name);
}

int device_of(const aclrtPhysicalMemProp* pointer) {
  const aclrtPhysicalMemProp& prop = required("prop", pointer);
  require_value<int>("prop->handleType", enum_value(prop.handleType), ACL_MEM_HANDLE_TYPE_NONE,
                     "ACL_MEM_HANDLE_TYPE_NONE");
  require_value<int>("prop->allocationType", enum_value(prop.allocationType),
                     ACL_MEM_ALLOCATION_TYPE_PINNED, "ACL_MEM_ALLOCATION_TYPE_PINNED");
  require_value<int>("prop->location.type", enum_value(prop.location.type),
                     ACL_MEM_LOCATION_TYPE_DEVICE, "ACL_MEM_LOCATION_TYPE_DEVICE");
  check_attribute("prop->memAttr", enum_value(prop.memAttr));
  const auto device = static_cast<int>(prop.location.id);
  check_device("prop->location.id", device);
  return device;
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

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return guarded(__func__, [&] { allocate_on_device(devPtr, size, enum_value(policy)); });
}

aclError aclrtMemFlush(void* devPtr, size_t size) {
  return guarded(__func__, [&] { check_device_range(devPtr, size); });
}

aclError aclrtMemInvalidate(void* devPtr, size_t size) {
  return guarded(__func__, [&] { check_device_range(devPtr, size); });
}

aclError aclrtFree(void* devPtr) {
  return guarded(__func__, [&] {
    free_device_memory(&required("devPtr", static_cast<std::byte*>(devPtr)));
    forget_shared_allocation(devPtr);
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return guarded(__func__, [&] {
    const std::optional<LiveAllocation> live = allocation_around(hostPtr);
    free_host_memory(&required("hostPtr", static_cast<std::byte*>(hostPtr)));
    if (live) forget_registrations(live->padded);
  });
}

aclError aclrtHostRegister(void* ptr, uint64_t size, aclrtHostRegisterType type, void** devPtr) {
  return guarded(__func__, [&] {
    void*& result = required("devPtr", devPtr);
    require_value<int>("type", enum_value(type), ACL_HOST_REGISTER_MAPPED,
                       "ACL_HOST_REGISTER_MAPPED");
    register_host_memory(&required("ptr", static_cast<std::byte*>(ptr)), size);
    result = ptr;
  });
}

aclError aclrtHostRegisterV2(void* ptr, uint64_t size, uint32_t flag) {
  return guarded(__func__, [&] {
    if ((flag & ~(ACL_HOST_REG_MAPPED | ACL_HOST_REG_PINNED)) != 0) {
      fail(ACL_ERROR_INVALID_PARAM,
           "flag is {:#x}; combine only ACL_HOST_REG_MAPPED and ACL_HOST_REG_PINNED", flag);
    }
    register_host_memory(&required("ptr", static_cast<std::byte*>(ptr)), size);
  });
}

aclError aclrtHostUnregister(void* ptr) {
  return guarded(__func__, [&] { unregister_host_memory(ptr); });
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
  return guarded(__func__, [&] {
    aclrtPtrAttributes& result = required("attributes", attributes);
    const std::optional<int> device =
        device_holding(&required("ptr", static_cast<const std::byte*>(ptr)));
    if (!device) {
      result = {{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED}, 0, {}};
    } else if (device == Allocation::kHost) {
      result = {{0, ACL_MEM_LOCATION_TYPE_HOST}, static_cast<uint32_t>(getpagesize()), {}};
    } else {
      result = {
          {static_cast<uint32_t>(*device), ACL_MEM_LOCATION_TYPE_DEVICE}, kMappingGranularity, {}};
    }
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total) {
  return guarded(__func__, [&] {
    size_t& free_bytes = required("free", free);
    size_t& total_bytes = required("total", total);
    check_attribute("attr", enum_value(attr));
    const int device = current_context().device;
    reclaim_idle_memory();
    const int64_t capacity = device_capacity(device);
    total_bytes = capacity;
    free_bytes =
        std::clamp<int64_t>(capacity - bytes_in_use(device), 0, backend().available(device));
  });
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* prop,
                                          aclrtMemGranularityOptions option, size_t* granularity) {
  return guarded(__func__, [&] {
    size_t& result = required("granularity", granularity);
    device_of(prop);
    if (enum_value(option) != ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM) {
      require_value<int>("option", enum_value(option), ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED,
                         "ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM or _RECOMMENDED");
    }
    result = mapping_granularity();
  });
}

aclError aclrtReserveMemAddress(void** virPtr, size_t size, size_t alignment, void* expectPtr,
                                uint64_t flags) {
  return guarded(__func__, [&] {
    void*& result = required("virPtr", virPtr);
    if (alignment != 0 && mapping_granularity() % alignment != 0) {
      fail(ACL_ERROR_INVALID_PARAM, "alignment is {}; pass 0, or a power of two up to {}",
           alignment, mapping_granularity());
    }
    require_value<void*>("expectPtr", expectPtr, nullptr, "null");
    if (flags > 1) fail(ACL_ERROR_INVALID_PARAM, "flags is {}; pass 0 or 1", flags);
    result = reserve_addresses(size);
  });
}

aclError aclrtReleaseMemAddress(void* virPtr) {
  return guarded(__func__,
                 [&] { release_addresses(&required("virPtr", static_cast<std::byte*>(virPtr))); });
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle* handle, size_t size,
                             const aclrtPhysicalMemProp* prop, uint64_t flags) {
  return guarded(__func__, [&] {
    aclrtDrvMemHandle& result = required("handle", handle);
    require_value<uint64_t>("flags", flags, 0, "0");
    result = allocate_physical(size, device_of(prop));
  });
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) {
  return guarded(__func__, [&] { free_physical(handle); });
}

aclError aclrtMapMem(void* virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
                     uint64_t flags) {
  return guarded(__func__, [&] {
    require_value<size_t>("offset", offset, 0, "0");
    require_value<uint64_t>("flags", flags, 0, "0");
    map_physical(&required("virPtr", static_cast<std::byte*>(virPtr)), size, handle);
  });
}

aclError aclrtUnmapMem(void* virPtr) {
  return guarded(__func__,
                 [&] { unmap_physical(&required("virPtr", static_cast<std::byte*>(virPtr))); });
}
