// collective-mismatch. The ranks find it themselves; this adds where each made its call.
#pragma once

#include "base/lock.h"
#include "check/rules/scene.h"

namespace foothill::check {

// Takes the lock itself, as the witness does.
std::shared_ptr<Witness> witness_of_call(Scene& scene, Lock& lock);

}  // namespace foothill::check
