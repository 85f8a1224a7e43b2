// What the entry points share: their handles, their statuses and the checks of their arguments.
#pragma once

#include "base/boundary.h"
#include "base/handle_table.h"
#include "collective/call.h"
#include "collective/communicator.h"
#include "collective/faults.h"
#include "hccl/hccl.h"

namespace foothill::collective {

extern constinit HandleTable<std::shared_ptr<Communicator>, HandleKind::kCommunicator>
    communicators;

std::shared_ptr<Communicator> find_communicator(HcclComm comm);

HcclResult result_of(aclError status);

// Runs the body of an entry point.
template <class Body>
HcclResult answered(const char* function, const Body& body) {
  return result_of(guarded(function, body));
}

// Dereferences a pointer argument that must not be null.
template <class T>
T& present(const char* argument, T* pointer) {
  return required(argument, pointer, kNull);
}

int checked_rank(const char* argument, uint32_t rank, int64_t size);
int64_t checked_count(const char* argument, uint64_t count);
DType checked_type(const char* argument, const HcclDataType& type);

}  // namespace foothill::collective
