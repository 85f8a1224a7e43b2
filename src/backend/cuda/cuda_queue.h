#pragma once

#include <memory>

#include "backend/cuda/gpu.h"
#include "plan/backend.h"

namespace foothill::cuda {

std::unique_ptr<Queue> make_cuda_queue(const Gpu& gpu, Backend& host);

}  // namespace foothill::cuda
