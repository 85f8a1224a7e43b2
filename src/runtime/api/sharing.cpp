// Entry points that share memory and events with other processes.
#include <fmt/format.h>
#include <unistd.h>

#include <charconv>

#include "acl/acl.h"
#include "base/boundary.h"
#include "runtime/address_space.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/device_memory.h"
#include "runtime/shared_allocations.h"
#include "runtime/word_events.h"

using namespace foothill;

namespace {

using Kind = SharedFile::Kind;

constexpr size_t kKeyDigits = 16;

bool has_flag(uint64_t flags) {
  if (flags > 1) fail(ACL_ERROR_INVALID_PARAM, "flags is {}; pass 0 or 1", flags);
  return flags == 1;
}

uint64_t parse_key(const char* text) {
  const char* end = text + strnlen(&required("key", text), kKeyDigits + 1);
  uint64_t key = 0;
  if (std::from_chars(text, end, key, 16).ptr != text + kKeyDigits || end != text + kKeyDigits) {
    fail(ACL_ERROR_INVALID_PARAM, "key is no key; pass what aclrtIpcMemGetExportKey wrote");
  }
  return key;
}

}  // namespace

aclError aclrtDeviceGetBareTgid(int32_t* pid) {
  return guarded(__func__, [&] { required("pid", pid) = getpid(); });
}

aclError aclrtIpcMemGetExportKey(void* devPtr, size_t size, char* key, size_t len, uint64_t flags) {
  return guarded(__func__, [&] {
    required("key", key);
    if (len < ACL_IPC_HANDLE_SIZE) {
      fail(ACL_ERROR_INVALID_PARAM, "len is {}; pass at least {}", len, ACL_IPC_HANDLE_SIZE);
    }
    const uint64_t number = export_allocation(devPtr, size, has_flag(flags));
    // Clients compare all of the bytes.
    std::memset(key, 0, ACL_IPC_HANDLE_SIZE);
    fmt::format_to(key, "{:0{}x}", number, kKeyDigits);
  });
}

aclError aclrtIpcMemSetImportPid(const char* key, int32_t* pid, size_t num) {
  return guarded(__func__, [&] {
    SharedFile(Kind::kAllocation, "key", parse_key(key)).admit({&required("pid", pid), num});
  });
}

aclError aclrtIpcMemImportByKey(void** devPtr, const char* key, uint64_t flags) {
  return guarded(__func__, [&] {
    void*& result = required("devPtr", devPtr);
    has_flag(flags);
    result = import_allocation(parse_key(key), current_context().device);
  });
}

aclError aclrtIpcMemClose(const char* key) {
  return guarded(__func__, [&] { close_shared_allocation(parse_key(key)); });
}

aclError aclrtMemExportToShareableHandle(aclrtDrvMemHandle handle, aclrtMemHandleType handleType,
                                         uint64_t flags, uint64_t* shareableHandle) {
  return guarded(__func__, [&] {
    uint64_t& result = required("shareableHandle", shareableHandle);
    if (enum_value(handleType) != ACL_MEM_HANDLE_TYPE_NONE) {
      fail(ACL_ERROR_INVALID_PARAM, "handleType is {}; pass ACL_MEM_HANDLE_TYPE_NONE",
           enum_value(handleType));
    }
    result = export_physical(handle, has_flag(flags));
  });
}

aclError aclrtMemSetPidToShareableHandle(uint64_t shareableHandle, int32_t* pid, size_t pidNum) {
  return guarded(__func__, [&] {
    SharedFile(Kind::kPhysicalMemory, "shareableHandle", shareableHandle)
        .admit({&required("pid", pid), pidNum});
  });
}

aclError aclrtMemImportFromShareableHandle(uint64_t shareableHandle, int32_t deviceId,
                                           aclrtDrvMemHandle* handle) {
  return guarded(__func__, [&] {
    aclrtDrvMemHandle& result = required("handle", handle);
    check_device("deviceId", deviceId);
    auto file =
        std::make_unique<SharedFile>(Kind::kPhysicalMemory, "shareableHandle", shareableHandle);
    aclrtDrvMemHandle memory = allocate_physical(file->pages(false).size, deviceId);
    try {
      import_physical(memory, std::move(file));
    } catch (...) {
      free_physical(memory);
      throw;
    }
    result = memory;
  });
}

aclError aclrtIpcGetEventHandle(aclrtEvent event, aclrtIpcEventHandle* handle) {
  return guarded(__func__, [&] {
    aclrtIpcEventHandle& result = required("handle", handle);
    const uint64_t key = key_of(*find_event("event", event));
    result = {};
    std::memcpy(result.reserved, &key, sizeof key);
  });
}

aclError aclrtIpcOpenEventHandle(aclrtIpcEventHandle handle, aclrtEvent* event) {
  return guarded(__func__, [&] {
    aclrtEvent& result = required("event", event);
    uint64_t key = 0;
    std::memcpy(&key, handle.reserved, sizeof key);
    current_context_handle();
    result = add_event(open_shared_event(key));
  });
}
