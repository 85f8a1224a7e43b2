// What the trace says of a stream's work.
#pragma once

#include "plan/observer.h"
#include "trace/events.h"

namespace foothill::trace {

struct Label {
  const char* category;
  const char* name;  // Both are literals.
  Details details;
  bool is_work = true;  // False for what only waits or marks a point.
};

Label label_of(const Work& work, DeviceKind device);

}  // namespace foothill::trace
