#pragma once

#include <functional>
#include <memory>

#include "backend/cuda/gpu.h"
#include "plan/virtual_memory.h"

namespace foothill::cuda {

// On the driver's own virtual memory. Null if the driver has none.
std::unique_ptr<VirtualMemory> make_virtual_memory(std::function<const Gpu&(int device)> gpu_of);

}  // namespace foothill::cuda
