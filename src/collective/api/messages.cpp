// Entry points of sends and receives.
#include "collective/messages.h"

#include <algorithm>

#include "collective/api/arguments.h"

using namespace foothill;
using namespace foothill::collective;

namespace {

// Messages that proceed together.
struct Batch {
  std::shared_ptr<Communicator> communicator;
  aclrtStream stream;
  std::vector<Message> messages;

  void add(Kind kind, const char* buffer, const void* data, uint64_t count,
           const HcclDataType& type, const char* other, uint32_t peer) {
    const Call call{.kind = kind,
                    .dtype = checked_type("dataType", type),
                    .count = checked_count("count", count)};
    messages.push_back(
        {call, checked_rank(other, peer, communicator->group().size()), buffer, data});
  }

  void queue(const char* function) const {
    communicator->queue(messages_job(function, messages, communicator->group().rank()), stream);
  }
};

// Between HcclGroupStart and HcclGroupEnd.
thread_local int64_t depth = 0;
thread_local std::vector<Batch> held;

void queue_or_hold(const char* function, Batch batch) {
  if (depth == 0) return batch.queue(function);
  const auto same = std::find_if(held.begin(), held.end(), [&](const Batch& other) {
    return other.communicator == batch.communicator && other.stream == batch.stream;
  });
  if (same == held.end()) return held.push_back(std::move(batch));
  same->messages.insert(same->messages.end(), batch.messages.begin(), batch.messages.end());
}

}  // namespace

HcclResult HcclSend(void* sendBuf, uint64_t count, HcclDataType dataType, uint32_t destRank,
                    HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    Batch batch{find_communicator(comm), stream, {}};
    batch.add(Kind::kSend, "sendBuf", sendBuf, count, dataType, "destRank", destRank);
    queue_or_hold("HcclSend", std::move(batch));
  });
}

HcclResult HcclRecv(void* recvBuf, uint64_t count, HcclDataType dataType, uint32_t srcRank,
                    HcclComm comm, aclrtStream stream) {
  return answered(__func__, [&] {
    Batch batch{find_communicator(comm), stream, {}};
    batch.add(Kind::kReceive, "recvBuf", recvBuf, count, dataType, "srcRank", srcRank);
    queue_or_hold("HcclRecv", std::move(batch));
  });
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem* sendRecvInfo, uint32_t itemNum, HcclComm comm,
                             aclrtStream stream) {
  return answered(__func__, [&] {
    Batch batch{find_communicator(comm), stream, {}};
    if (itemNum > 0) required("sendRecvInfo", sendRecvInfo);
    for (const HcclSendRecvItem& item : std::span(sendRecvInfo, itemNum)) {
      const int direction = enum_value(item.sendRecvType);
      if (direction != HCCL_SEND && direction != HCCL_RECV) {
        fail(ACL_ERROR_INVALID_PARAM, "an item's sendRecvType is {}; pass HCCL_SEND or HCCL_RECV",
             direction);
      }
      batch.add(direction == HCCL_SEND ? Kind::kSend : Kind::kReceive, "buf", item.buf, item.count,
                item.dataType, "remoteRank", item.remoteRank);
    }
    queue_or_hold("HcclBatchSendRecv", std::move(batch));
  });
}

HcclResult HcclGroupStart() {
  return answered(__func__, [] { ++depth; });
}

HcclResult HcclGroupEnd() {
  return answered(__func__, [] {
    if (depth == 0) fail(ACL_ERROR_INVALID_PARAM, "this thread has not called HcclGroupStart");
    if (--depth > 0) return;
    for (const Batch& batch : std::exchange(held, {})) batch.queue("HcclGroupEnd");
  });
}
