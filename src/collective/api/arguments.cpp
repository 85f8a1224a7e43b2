#include "collective/api/arguments.h"

namespace foothill::collective {
namespace {

// More than any memory holds, and few enough that no size overflows.
constexpr uint64_t kMaxCount = uint64_t{1} << 44U;

}  // namespace

constinit HandleTable<std::shared_ptr<Communicator>, HandleKind::kCommunicator> communicators;

std::shared_ptr<Communicator> find_communicator(HcclComm comm) {
  return communicators.copy(comm, "comm", comm == nullptr ? kNull : ACL_ERROR_INVALID_PARAM);
}

HcclResult result_of(aclError status) {
  switch (status) {
    case ACL_SUCCESS: return HCCL_SUCCESS;
    case kNull: return HCCL_E_PTR;
    case kLate: return HCCL_E_TIMEOUT;
    case kGone: return HCCL_E_REMOTE;
    case kUnavailable: return HCCL_E_NOT_SUPPORT;
    case kNoResource: return HCCL_E_UNAVAIL;
    case ACL_ERROR_BAD_ALLOC:
    case ACL_ERROR_RT_MEMORY_ALLOCATION: return HCCL_E_MEMORY;
    case ACL_ERROR_INTERNAL_ERROR:
    case ACL_ERROR_RT_INTERNAL_ERROR: return HCCL_E_INTERNAL;
    default: return HCCL_E_PARA;
  }
}

int checked_rank(const char* argument, uint32_t rank, int64_t size) {
  if (rank < size) return static_cast<int>(rank);
  fail(ACL_ERROR_INVALID_PARAM, "{} is {}, but the ranks are 0 to {}", argument, rank, size - 1);
}

int64_t checked_count(const char* argument, uint64_t count) {
  if (count <= kMaxCount) return static_cast<int64_t>(count);
  fail(ACL_ERROR_INVALID_PARAM, "{} is {}, above the limit of 2^44 elements", argument, count);
}

DType checked_type(const char* argument, const HcclDataType& type) {
  switch (enum_value(type)) {
    case HCCL_DATA_TYPE_INT8: return DType::kI8;
    case HCCL_DATA_TYPE_INT16: return DType::kI16;
    case HCCL_DATA_TYPE_INT32: return DType::kI32;
    case HCCL_DATA_TYPE_INT64: return DType::kI64;
    case HCCL_DATA_TYPE_UINT8: return DType::kU8;
    case HCCL_DATA_TYPE_UINT16: return DType::kU16;
    case HCCL_DATA_TYPE_UINT32: return DType::kU32;
    case HCCL_DATA_TYPE_UINT64: return DType::kU64;
    case HCCL_DATA_TYPE_FP16: return DType::kF16;
    case HCCL_DATA_TYPE_BFP16: return DType::kBF16;
    case HCCL_DATA_TYPE_FP32: return DType::kF32;
    case HCCL_DATA_TYPE_FP64: return DType::kF64;
    case HCCL_DATA_TYPE_FP8E4M3: return DType::kF8E4M3;
    case HCCL_DATA_TYPE_FP8E5M2: return DType::kF8E5M2;
    default:
      fail(ACL_ERROR_INVALID_PARAM, "{} is {}; pass one of HcclDataType", argument,
           enum_value(type));
  }
}

}  // namespace foothill::collective
