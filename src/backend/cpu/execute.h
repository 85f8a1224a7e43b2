// Does a stream's work, on the calling thread and the pool.
#pragma once

#include "backend/cpu/arena.h"
#include "backend/cpu/machine.h"
#include "plan/backend.h"

namespace foothill::cpu {

// Throws an Error that names the operator if an index is bad or scratch cannot be had.
void execute(const Machine& machine, const Plan& plan, const Addresses& arguments, Arena& arena);

// Runs the steps of memory.plan. An error does not name the operator yet.
void execute_steps(const Machine& machine, const Memory& memory);

// The source and the target may overlap.
void execute(const Machine& machine, const Transfer& transfer);

void execute(const Machine& machine, const Fill& fill);

}  // namespace foothill::cpu
