// Entry points through which a program tells the observers of its labels and its memory pools.
#include <map>
#include <mutex>
#include <set>
#include <span>

#include "base/boundary.h"
#include "base/fork.h"
#include "mstx/ms_tools_ext.h"
#include "python/pytorch.h"
#include "runtime/backend_choice.h"
#include "runtime/stream_handles.h"

using namespace foothill;

namespace {

struct OpenRange {
  Annotation start;
  aclrtStream stream;
};

struct Labels {
  ForkSafe<std::mutex> mutex;
  std::set<std::string, std::less<>> domains;  // A handle is the address of a name.
  std::map<mstxRangeId, OpenRange> ranges;
  mstxRangeId last_range = MSTX_INVALID_ID;
};

Labels& labels() {
  static Labels& instance = *new Labels;
  return instance;
}

std::string name_of(mstxDomainHandle_t domain) {
  if (domain == nullptr) return "default";
  const std::lock_guard lock(labels().mutex);
  for (const std::string& name : labels().domains) {
    if (static_cast<const void*>(&name) == domain) return name;
  }
  fail({Misuse::Kind::kInvalidHandle, domain}, ACL_ERROR_INVALID_PARAM,
       "domain ({}) is no domain; pass one from mstxDomainCreateA, or null",
       static_cast<const void*>(domain));
}

// A label may be the program's first call, and the observers start with the back end.
bool is_anyone_listening() {
  backend();
  return is_observed();
}

void mark(const char* function, mstxDomainHandle_t domain, const char* message,
          aclrtStream stream) {
  guarded(function, [&] {
    if (!is_anyone_listening()) return;
    announce({Annotation::Kind::kMark, 0, &required("message", message), name_of(domain)}, stream);
  });
}

mstxRangeId start_range(const char* function, mstxDomainHandle_t domain, const char* message,
                        aclrtStream stream) {
  mstxRangeId id = MSTX_INVALID_ID;
  guarded(function, [&] {
    Annotation start{Annotation::Kind::kRangeStart, 0, &required("message", message),
                     name_of(domain)};
    const bool is_heard = is_anyone_listening();
    std::unique_lock lock(labels().mutex);
    start.range = ++labels().last_range;
    if (is_heard) labels().ranges.emplace(start.range, OpenRange{start, stream});
    lock.unlock();
    if (is_heard) announce(start, stream);
    id = start.range;
  });
  return id;
}

void end_range(const char* function, mstxRangeId id) {
  guarded(function, [&] {
    std::unique_lock lock(labels().mutex);
    const auto entry = labels().ranges.extract(id);
    lock.unlock();
    if (!entry) return;
    auto& [annotation, stream] = entry.mapped();
    annotation.kind = Annotation::Kind::kRangeEnd;
    // The stream may have been destroyed within the range.
    announce(annotation, is_stream_handle(stream) ? stream : nullptr);
  });
}

}  // namespace

mstxDomainHandle_t mstxDomainCreateA(const char* name) {
  const void* handle = nullptr;
  guarded(__func__, [&] {
    const std::string_view text = &required("name", name);
    const std::lock_guard lock(labels().mutex);
    const auto known = labels().domains.find(text);
    handle = &*(known != labels().domains.end() ? known : labels().domains.emplace(text).first);
  });
  return static_cast<mstxDomainHandle_t>(const_cast<void*>(handle));
}

void mstxDomainDestroy(mstxDomainHandle_t /*domain*/) {}

void mstxMarkA(const char* message, aclrtStream stream) {
  mark(__func__, nullptr, message, stream);
}

mstxRangeId mstxRangeStartA(const char* message, aclrtStream stream) {
  return start_range(__func__, nullptr, message, stream);
}

void mstxRangeEnd(mstxRangeId id) { end_range(__func__, id); }

void mstxDomainMarkA(mstxDomainHandle_t domain, const char* message, aclrtStream stream) {
  mark(__func__, domain, message, stream);
}

mstxRangeId mstxDomainRangeStartA(mstxDomainHandle_t domain, const char* message,
                                  aclrtStream stream) {
  return start_range(__func__, domain, message, stream);
}

void mstxDomainRangeEnd(mstxDomainHandle_t /*domain*/, mstxRangeId id) { end_range(__func__, id); }

mstxMemHeapHandle_t mstxMemHeapRegister(mstxDomainHandle_t /*domain*/,
                                        const mstxMemHeapDesc_t* desc) {
  if (desc == nullptr || desc->typeSpecificDesc == nullptr) return nullptr;
  const void* start = static_cast<const mstxMemVirtualRangeDesc_t*>(desc->typeSpecificDesc)->ptr;
  return static_cast<mstxMemHeapHandle_t>(const_cast<void*>(start));
}

void mstxMemHeapUnregister(mstxDomainHandle_t /*domain*/, mstxMemHeapHandle_t /*heap*/) {}

void mstxMemRegionsRegister(mstxDomainHandle_t /*domain*/,
                            const mstxMemRegionsRegisterBatch_t* desc) {
  const bool is_from_torch_npu = python::is_in_torch_npu(__builtin_return_address(0));
  guarded(__func__, [&] {
    const size_t count = required("desc", desc).regionCount;
    if (count == 0) return;
    const auto* regions = &required(
        "regionDescArray", static_cast<const mstxMemVirtualRangeDesc_t*>(desc->regionDescArray));
    // torch-npu leaves the field uninitialised.
    mstxMemRegionHandle_t* handles = is_from_torch_npu ? nullptr : desc->regionHandleArrayOut;
    static std::once_flag once;
    if (is_from_torch_npu) std::call_once(once, python::unlist_memory_hook);
    for (size_t i = 0; i < count; ++i) {
      notify(&Observer::region_registered, regions[i].ptr, regions[i].size);
      if (handles == nullptr) continue;
      handles[i] = static_cast<mstxMemRegionHandle_t>(const_cast<void*>(regions[i].ptr));
    }
  });
}

void mstxMemRegionsUnregister(mstxDomainHandle_t /*domain*/,
                              const mstxMemRegionsUnregisterBatch_t* desc) {
  guarded(__func__, [&] {
    const size_t count = required("desc", desc).refCount;
    if (count == 0) return;
    // A region's handle is its address.
    for (const auto& region : std::span(&required("refArray", desc->refArray), count)) {
      notify(&Observer::region_unregistered, region.pointer);
    }
  });
}
