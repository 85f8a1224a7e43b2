// Events whose state is a word of memory, so that it can be seen from beyond one capture or
// process.
#pragma once

#include "runtime/event.h"

namespace foothill {

// See ACL_EVENT_EXTERNAL and ACL_EVENT_IPC.
std::shared_ptr<Event> make_external_event();
std::shared_ptr<Event> make_shared_event();

// Throws unless the event is a shared one.
uint64_t key_of(const Event& event);
std::shared_ptr<Event> open_shared_event(uint64_t key);

}  // namespace foothill
