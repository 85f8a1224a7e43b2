// Entry points of the calls that every rank makes.
#include "collective/collectives.h"

#include "collective/api/arguments.h"
#include "collective/reduction.h"
#include "runtime/chip_limits.h"

using namespace foothill;
using namespace foothill::collective;

namespace {

Call moving(Kind kind, const char* argument, uint64_t count, const HcclDataType& type) {
  return {.kind = kind,
          .dtype = checked_type("dataType", type),
          .count = checked_count(argument, count)};
}

Call reducing(Call call, const HcclReduceOp& op) {
  const int value = enum_value(op);
  if (value < HCCL_REDUCE_SUM || value > HCCL_REDUCE_MIN) {
    fail(ACL_ERROR_INVALID_PARAM, "op is {}; pass one of HcclReduceOp", value);
  }
  if (!kReducibleTypes.contains(call.dtype)) {
    fail(ACL_ERROR_INVALID_PARAM, "dataType is {}, which can be moved but not reduced; pass {}",
         name(call.dtype), to_string(kReducibleTypes));
  }
  if (are_calls_judged()) {
    const chips::TypedArgument argument{"dataType", call.dtype};
    enforce_chip_limits({chips::kHcclReduction, {&argument, 1}, {}});
  }
  call.reducer = static_cast<Reducer>(value);
  return call;
}

void require_aligned(const work::Exchange::Buffer& buffer, DType dtype) {
  if (buffer.bytes.empty() || reinterpret_cast<uintptr_t>(buffer.base) % size_of(dtype) == 0)
    return;
  fail(ACL_ERROR_INVALID_PARAM, "{} is {}, but {} needs a multiple of {} bytes", buffer.name,
       buffer.base, name(dtype), size_of(dtype));
}

void queue_job(const Call& call, Job job, Communicator& communicator, aclrtStream stream) {
  if (call.reduces()) {
    for (const auto& buffer : job.exchange.buffers) require_aligned(buffer, call.dtype);
  }
  communicator.queue(std::move(job), stream);
}

// The whole buffer, as the part for every rank.
Parts one_part(const void* buffer, int64_t count, int size) {
  return {buffer, std::vector<int64_t>(size, count), std::vector<int64_t>(size)};
}

void queue_parts(const Call& call, const Parts& send, const Parts& receive, HcclComm comm,
                 aclrtStream stream) {
  const auto communicator = find_communicator(comm);
  const int rank = communicator->group().rank();
  if (send.counts[rank] != receive.counts[rank]) {
    fail(ACL_ERROR_INVALID_PARAM, "rank {} sends itself {} elements, but expects {}; pass the same",
         rank, send.counts[rank], receive.counts[rank]);
  }
  queue_job(call, parts_job(call, send, receive), *communicator, stream);
}

void queue(Call call, const void* send, const void* receive, HcclComm comm, aclrtStream stream,
           uint32_t root = 0) {
  const auto communicator = find_communicator(comm);
  call.root = checked_rank("root", root, communicator->group().size());
  queue_job(call, collective_job(call, communicator->group(), send, receive), *communicator,
            stream);
}

DType common_type(const HcclDataType& send, const HcclDataType& receive) {
  const DType sent = checked_type("sendType", send);
  const DType received = checked_type("recvType", receive);
  if (sent == received) return sent;
  fail(ACL_ERROR_INVALID_PARAM, "sendType is {}, but recvType is {}; pass the same", name(sent),
       name(received));
}

std::vector<int64_t> checked_counts(const char* argument, const void* counts, int size) {
  std::vector<int64_t> result(size);
  std::memcpy(result.data(), &present(argument, static_cast<const std::byte*>(counts)),
              size * sizeof(uint64_t));
  for (int rank = 0; rank < size; ++rank) {
    checked_count((std::string(argument) + '[' + std::to_string(rank) + ']').c_str(), result[rank]);
  }
  return result;
}

}  // namespace

HcclResult HcclAllReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType,
                         HcclReduceOp op, HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    queue(reducing(moving(Kind::kAllReduce, "count", count, dataType), op), sendBuf, recvBuf, comm,
          stream);
  });
}

HcclResult HcclReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType,
                      HcclReduceOp op, uint32_t root, HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    queue(reducing(moving(Kind::kReduce, "count", count, dataType), op), sendBuf, recvBuf, comm,
          stream, root);
  });
}

HcclResult HcclReduceScatter(void* sendBuf, void* recvBuf, uint64_t recvCount,
                             HcclDataType dataType, HcclReduceOp op, HcclComm comm,
                             aclrtStream stream) {
  return answered(__func__, [&] {
    queue(reducing(moving(Kind::kReduceScatter, "recvCount", recvCount, dataType), op), sendBuf,
          recvBuf, comm, stream);
  });
}

HcclResult HcclBroadcast(void* buf, uint64_t count, HcclDataType dataType, uint32_t root,
                         HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    queue(moving(Kind::kBroadcast, "count", count, dataType), buf, buf, comm, stream, root);
  });
}

HcclResult HcclAllGather(void* sendBuf, void* recvBuf, uint64_t sendCount, HcclDataType dataType,
                         HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    queue(moving(Kind::kAllGather, "sendCount", sendCount, dataType), sendBuf, recvBuf, comm,
          stream);
  });
}

HcclResult HcclScatter(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType,
                       uint32_t root, HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    queue(moving(Kind::kScatter, "count", count, dataType), sendBuf, recvBuf, comm, stream, root);
  });
}

HcclResult HcclAlltoAll(const void* sendBuf, uint64_t sendCount, HcclDataType sendType,
                        const void* recvBuf, uint64_t recvCount, HcclDataType recvType,
                        HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    const Call call{.kind = Kind::kAllToAll,
                    .dtype = common_type(sendType, recvType),
                    .count = checked_count("sendCount", sendCount)};
    if (recvCount != sendCount) {
      fail(ACL_ERROR_INVALID_PARAM, "sendCount is {}, but recvCount is {}; pass the same",
           sendCount, recvCount);
    }
    queue(call, sendBuf, recvBuf, comm, stream);
  });
}

HcclResult HcclAlltoAllV(const void* sendBuf, const void* sendCounts, const void* sdispls,
                         HcclDataType sendType, const void* recvBuf, const void* recvCounts,
                         const void* rdispls, HcclDataType recvType, HcclComm comm,
                         aclrtStream stream) {
  return answered(__func__, [&] {
    const int size = find_communicator(comm)->group().size();
    const Call call{.kind = Kind::kAllToAllV, .dtype = common_type(sendType, recvType)};
    const Parts send{sendBuf, checked_counts("sendCounts", sendCounts, size),
                     checked_counts("sdispls", sdispls, size)};
    const Parts receive{recvBuf, checked_counts("recvCounts", recvCounts, size),
                        checked_counts("rdispls", rdispls, size)};
    queue_parts(call, send, receive, comm, stream);
  });
}

HcclResult HcclAllGatherV(void* sendBuf, uint64_t sendCount, void* recvBuf, const void* recvCounts,
                          const void* recvDispls, HcclDataType dataType, HcclComm comm,
                          aclrtStream stream) {
  return answered(__func__, [&] {
    const int size = find_communicator(comm)->group().size();
    const Call call{.kind = Kind::kAllGatherV, .dtype = checked_type("dataType", dataType)};
    const Parts receive{recvBuf, checked_counts("recvCounts", recvCounts, size),
                        checked_counts("recvDispls", recvDispls, size)};
    queue_parts(call, one_part(sendBuf, checked_count("sendCount", sendCount), size), receive, comm,
                stream);
  });
}

HcclResult HcclReduceScatterV(void* sendBuf, const void* sendCounts, const void* sendDispls,
                              void* recvBuf, uint64_t recvCount, HcclDataType dataType,
                              HcclReduceOp op, HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    const int size = find_communicator(comm)->group().size();
    const Call call =
        reducing({.kind = Kind::kReduceScatterV, .dtype = checked_type("dataType", dataType)}, op);
    const Parts send{sendBuf, checked_counts("sendCounts", sendCounts, size),
                     checked_counts("sendDispls", sendDispls, size)};
    queue_parts(call, send, one_part(recvBuf, checked_count("recvCount", recvCount), size), comm,
                stream);
  });
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream) {
  return answered(__func__,
                  [&] { queue({.kind = Kind::kBarrier}, nullptr, nullptr, comm, stream); });
}
