#include "runtime/deferred_work.h"

namespace foothill {
namespace {

thread_local void (*queue_for_this_thread)(aclrtStream) = nullptr;

}  // namespace

void watch_streams_for_deferred_work(void (*queue)(aclrtStream stream)) {
  queue_for_this_thread = queue;
}

void queue_deferred_work(aclrtStream stream) {
  if (queue_for_this_thread != nullptr) queue_for_this_thread(stream);
}

}  // namespace foothill
