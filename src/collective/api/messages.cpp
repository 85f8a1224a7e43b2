// Entry points of sends and receives.
#include "collective/messages.h"

#include <algorithm>

#include "base/task_queue.h"
#include "collective/api/arguments.h"
#include "runtime/deferred_work.h"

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

// Otherwise one would wait for the other, which could deadlock, or change the order of messages.
void require_independent(const Batch& a, const Batch& b) {
  if (a.stream == b.stream) {
    fail(ACL_ERROR_INVALID_PARAM,
         "since HcclGroupStart, stream has messages of another communicator; give each its own");
  }
  if (a.communicator != b.communicator) return;
  const auto shared =
      std::ranges::find_first_of(a.messages, b.messages, {}, &Message::lane, &Message::lane);
  if (shared == a.messages.end()) return;
  fail(ACL_ERROR_INVALID_PARAM,
       "since HcclGroupStart, another stream has a message {} rank {}; put them all on one",
       shared->sends() ? "to" : "from", shared->peer);
}

void queue_held_of(aclrtStream stream) {
  const auto found = std::ranges::find(held, stream, &Batch::stream);
  if (found == held.end()) return;
  const Batch batch = std::move(*found);
  held.erase(found);
  batch.queue("HcclGroupEnd");
}

// torch-npu's task queues spread a group's start, its messages and its end over several threads, in
// no order. But the wheel records an event on the stream after each group and each lone message. So
// on those threads, messages are held until the next use of their stream, and the pair is ignored.
bool groups_are_inferred() {
  if (!is_task_queue_thread()) return false;
  watch_streams_for_deferred_work(queue_held_of);
  return true;
}

void queue_or_hold(const char* function, Batch batch) {
  if (depth == 0 && !groups_are_inferred()) return batch.queue(function);
  auto same = held.end();
  for (auto other = held.begin(); other != held.end(); ++other) {
    if (other->communicator == batch.communicator && other->stream == batch.stream) {
      same = other;
    } else {
      require_independent(*other, batch);
    }
  }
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
    if (itemNum > 0) present("sendRecvInfo", sendRecvInfo);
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
  return answered(__func__, [] { depth += groups_are_inferred() ? 0 : 1; });
}

HcclResult HcclGroupEnd() {
  return answered(__func__, [] {
    if (groups_are_inferred()) return;
    if (depth == 0) fail(ACL_ERROR_INVALID_PARAM, "this thread has not called HcclGroupStart");
    if (--depth > 0) return;
    for (const Batch& batch : std::exchange(held, {})) batch.queue("HcclGroupEnd");
  });
}
