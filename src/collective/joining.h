// How groups come to be.
#pragma once

#include "collective/communicator.h"
#include "collective/rendezvous/protocol.h"

namespace foothill::collective {

Invitation invite();

// Returns once the rank is connected to all others.
std::shared_ptr<Communicator> join(const Invitation& invitation, int rank, int size, int device);

// All ranks of a new group, one on each device.
std::vector<std::shared_ptr<Communicator>> join_all(std::span<const int32_t> devices);

// `members` are ranks of the parent, and the caller is the `rank`th of them.
std::shared_ptr<Communicator> join_subgroup(const Communicator& parent,
                                            std::span<const uint32_t> members, uint64_t id,
                                            int rank);

}  // namespace foothill::collective
