// Rules on where a piece of work's memory lies.
#pragma once

#include "check/rules/scene.h"
#include "check/touches.h"

namespace foothill::check {

// Throws `status` for stray and stale pointers that the runtime took for the host's own memory.
void require_allocated(Scene& scene, const Touches& touches, aclError status);

// host-pointer
void check_operands_on_device(Scene& scene, const Touches& touches);
void check_direction(Scene& scene, const Touches& touches, int kind);
void check_fill_target(Scene& scene, const Touch& target);

// portability
void check_overlaps(Scene& scene, const work::Launch& launch, const Touches& touches);

}  // namespace foothill::check
