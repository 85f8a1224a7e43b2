#pragma once

#include <variant>
#include <vector>

#include "plan/backend.h"

namespace foothill {

// Work that a queue can be given many times over.
struct Recording {
  struct Launch {
    Plan plan;  // Free of aliasing at these addresses.
    Addresses addresses;
  };
  struct Copy {
    Transfer transfer;
    // What ordinary host memory held when it was recorded. If there is any, it is the source.
    std::shared_ptr<const std::vector<std::byte>> snapshot;
  };
  using Item = std::variant<Launch, Copy, Fill>;

  std::vector<Item> items;
};

void enqueue(Queue& queue, const Recording::Item& item);

}  // namespace foothill
