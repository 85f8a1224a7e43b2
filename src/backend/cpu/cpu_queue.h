#pragma once

#include <memory>

#include "backend/cpu/machine.h"
#include "plan/backend.h"

namespace foothill::cpu {

// The machine must outlive the queue's work.
std::unique_ptr<Queue> make_cpu_queue(const Machine& machine);

}  // namespace foothill::cpu
