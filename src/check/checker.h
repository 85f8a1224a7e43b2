// The checker of docs/checker.md.
#pragma once

#include "base/settings.h"
#include "plan/observer.h"

namespace foothill::check {

// Neither is ever destroyed.
struct Installation {
  Backend& backend;  // To be used in place of the one that the checker was given.
  Observer& observer;
};

// Once. Throws, and leaves nothing behind, if a file of the settings cannot be used.
Installation start_checker(const Settings& settings, Backend& backend);

}  // namespace foothill::check
