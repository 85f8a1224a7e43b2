#pragma once

#include <memory>

#include "base/lock.h"
#include "check/memory/blocks.h"

namespace foothill::check {

// A back end that hands out the addresses of `blocks`, and gives `inner` the true ones. It mirrors
// pinned memory only if `inner` can take any host memory for pinned.
std::unique_ptr<Backend> make_masking_backend(Backend& inner, bool mirrors_pinned, Blocks& blocks,
                                              Lock& lock);

// The addresses that the back end is given for a launch. Under the lock.
Addresses unmasked(Blocks& blocks, const Plan& plan, const Addresses& arguments);

}  // namespace foothill::check
