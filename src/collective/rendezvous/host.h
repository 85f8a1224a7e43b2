#pragma once

#include "collective/rendezvous/protocol.h"
#include "collective/settings.h"

namespace foothill::collective {

// Starts a thread that relays the records of one group. It ends when the last guest has left, or if
// none comes within the timeout.
Invitation host_rendezvous(const NetworkSettings& settings);

}  // namespace foothill::collective
