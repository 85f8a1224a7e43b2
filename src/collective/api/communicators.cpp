// Entry points that make, describe and destroy communicators.
#include <fmt/format.h>

#include <set>

#include "collective/api/arguments.h"
#include "collective/joining.h"
#include "collective/ranks.h"

using namespace foothill;
using namespace foothill::collective;

namespace {

static_assert(sizeof(Invitation) <= sizeof(HcclRootInfo));

int checked_size(const char* argument, uint32_t size) {
  if (size >= 1 && size <= kMaxRanks) return static_cast<int>(size);
  fail(ACL_ERROR_INVALID_PARAM, "{} is {}; a group has 1 to {} ranks", argument, size, kMaxRanks);
}

template <class T>
void require_distinct(const char* argument, std::span<const T> values) {
  std::set<T> seen;
  for (const T value : values) {
    if (seen.insert(value).second) continue;
    fail(ACL_ERROR_INVALID_PARAM, "{} has {} twice; name each once", argument, value);
  }
}

Invitation invitation_in(const HcclRootInfo& info) {
  Invitation invitation;
  std::memcpy(static_cast<void*>(&invitation), &info, sizeof invitation);
  if (invitation.mark != Invitation::kMark ||
      (invitation.host.family != AF_INET && invitation.host.family != AF_INET6)) {
    fail(ACL_ERROR_INVALID_PARAM,
         "rootInfo is not from this Foothill's HcclGetRootInfo; call that on one rank, and send "
         "all its bytes to the others");
  }
  return invitation;
}

void join_by_root_info(uint32_t ranks, const HcclRootInfo* info, uint32_t rank, HcclComm* comm) {
  HcclComm& result = present("comm", comm);
  const int size = checked_size("nRanks", ranks);
  const int own = checked_rank("rank", rank, size);
  const Invitation invitation = invitation_in(present("rootInfo", info));
  result = communicators.emplace(join(invitation, own, size, current_device()));
}

}  // namespace

HcclResult HcclGetRootInfo(HcclRootInfo* rootInfo) {
  return answered(__func__, [&] {
    HcclRootInfo& result = present("rootInfo", rootInfo);
    const Invitation invitation = invite();
    result = {};
    std::memcpy(&result, &invitation, sizeof invitation);
  });
}

HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank,
                                HcclComm* comm) {
  return answered(__func__, [&] { join_by_root_info(nRanks, rootInfo, rank, comm); });
}

HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank,
                                      HcclCommConfig* /*config*/, HcclComm* comm) {
  return answered(__func__, [&] { join_by_root_info(nRanks, rootInfo, rank, comm); });
}

HcclResult HcclCommInitAll(uint32_t ndev, int32_t* devices, HcclComm* comms) {
  return answered(__func__, [&] {
    const size_t size = checked_size("ndev", ndev);
    const std::span<const int32_t> seats(&present("devices", devices), size);
    present("comms", comms);
    require_distinct("devices", seats);
    const auto joined = join_all(seats);
    for (size_t rank = 0; rank < size; ++rank) comms[rank] = communicators.emplace(joined[rank]);
  });
}

HcclResult HcclCreateSubCommConfig(HcclComm* comm, uint32_t rankNum, uint32_t* rankIds,
                                   uint64_t subCommId, uint32_t subCommRankId,
                                   HcclCommConfig* /*config*/, HcclComm* subComm) {
  return answered(__func__, [&] {
    const auto parent = find_communicator(present("comm", comm));
    HcclComm& result = present("subComm", subComm);
    const int size = checked_size("rankNum", rankNum);
    const std::span<const uint32_t> members(&present("rankIds", rankIds), size);
    for (const uint32_t member : members) {
      checked_rank("one of rankIds", member, parent->group().size());
    }
    require_distinct("rankIds", members);
    const int rank = checked_rank("subCommRankId", subCommRankId, size);
    if (std::cmp_not_equal(members[rank], parent->group().rank())) {
      fail(ACL_ERROR_INVALID_PARAM,
           "rankIds[{}] is {}, but the caller is rank {} of comm; only members make this call, "
           "each with its own position as subCommRankId",
           rank, members[rank], parent->group().rank());
    }
    result = communicators.emplace(join_subgroup(*parent, members, subCommId, rank));
  });
}

HcclResult HcclCommDestroy(HcclComm comm) {
  return answered(__func__, [&] {
    // Closing the connections takes a while, and so must not happen under the table's lock.
    const auto kept = find_communicator(comm);
    communicators.erase(comm, "comm", ACL_ERROR_INVALID_PARAM);
  });
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t* rankSize) {
  return answered(__func__,
                  [&] { present("rankSize", rankSize) = find_communicator(comm)->group().size(); });
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank) {
  return answered(__func__,
                  [&] { present("rank", rank) = find_communicator(comm)->group().rank(); });
}

HcclResult HcclGetCommName(HcclComm comm, char* commName) {
  return answered(__func__, [&] {
    const uint64_t name = find_communicator(comm)->name();
    *fmt::format_to(&present("commName", commName), "foothill_{:016x}", name) = '\0';
  });
}

HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult* asyncError) {
  const char* function = __func__;
  return answered(function, [&] {
    HcclResult& result = present("asyncError", asyncError);
    const std::optional<Error> failure = find_communicator(comm)->group().failure();
    // As a call that fails, so that it leaves its message.
    const InCall holds_no_lock(false);
    result = failure ? answered(function, [&] { throw Error(*failure); }) : HCCL_SUCCESS;
  });
}
