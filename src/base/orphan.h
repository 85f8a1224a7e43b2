#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <new>

#include "base/fork.h"

namespace foothill {

// As abandon, for an object that owns memory. Its bytes are kept, so that a leak checker in the
// forked child still finds that memory in use, and does not fail the user's program.
template <class T>
void orphan(T& object) {
  struct Remains {
    const Remains* earlier;
    alignas(T) std::array<std::byte, sizeof(T)> bytes;
  };
  static const Remains* volatile latest = nullptr;
  if (auto* remains = new (std::nothrow) Remains{latest, {}}) {
    std::memcpy(remains->bytes.data(), static_cast<const void*>(&object), sizeof(T));
    latest = remains;
  }
  abandon(object);
}

}  // namespace foothill
