// Apart from the runtime's settings, so that a bad value troubles only programs with collectives.
#pragma once

#include <chrono>

#include "collective/rendezvous/socket.h"

namespace foothill::collective {

struct NetworkSettings {
  Endpoint interface;
  std::chrono::seconds connect_timeout;
  std::chrono::seconds timeout;
};

// Read anew for each group. Throws if they make no sense.
NetworkSettings read_network_settings();

}  // namespace foothill::collective
