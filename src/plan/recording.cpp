#include "plan/recording.h"

namespace foothill {

void enqueue(Queue& queue, const Recording::Item& item) {
  if (const auto* launch = std::get_if<Recording::Launch>(&item)) {
    queue.launch(launch->plan, launch->addresses);
  } else if (const auto* copy = std::get_if<Recording::Copy>(&item)) {
    queue.copy(copy->transfer, copy->snapshot != nullptr);
  } else {
    queue.fill(std::get<Fill>(item));
  }
}

void Queue::replay(const std::shared_ptr<const Recording>& recording) {
  for (const Recording::Item& item : recording->items) enqueue(*this, item);
}

}  // namespace foothill
