// Sends and receives, as jobs.
#pragma once

#include "collective/call.h"
#include "collective/communicator.h"

namespace foothill::collective {

struct Message {
  Call call;  // A kSend or a kReceive.
  int peer;
  const char* name;  // Of the buffer; a literal.
  const void* data;

  bool sends() const { return call.kind == Kind::kSend; }
  Lane lane() const { return message_lane(peer, sends()); }
};

// They proceed together. Throws unless those of the rank to itself come in matching pairs.
Job messages_job(const char* function, std::vector<Message> messages, int rank);

}  // namespace foothill::collective
