#pragma once

#include <cuda_runtime_api.h>

namespace foothill::cuda {

// Throws an Error with the matching ACL status, unless the call of `function` succeeded.
void check(cudaError_t status, const char* function);

// The same for a status that is no success. It needs no GPU in use.
[[noreturn]] void refuse(cudaError_t status, const char* function);

// Says whether a call gave the status that its caller can deal with, and checks it otherwise.
bool gave(cudaError_t expected, cudaError_t status, const char* function);

// For releases in destructors, which have nobody to tell. A broken context shows in the next
// checked call.
void disregard(cudaError_t status);

[[noreturn]] void refuse_sharing();

}  // namespace foothill::cuda
