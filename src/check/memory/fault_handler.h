#pragma once

#include <cstdint>

#include "check/report/sites.h"

namespace foothill::check {

// These faults come from the program's own loads and stores, never from within the allocator or
// the checker, so the handler may lock and allocate.
class FaultHandler {
 public:
  virtual ~FaultHandler() = default;

  // Runs on whatever stack the signal has, which may be small.
  virtual bool owns_address(int64_t address) = 0;
  // Returns whether the access can be tried again.
  virtual bool handle_fault(int64_t address, const Stack& stack) = 0;
};

// Once. Other faults go where they went before.
void install_fault_handler(FaultHandler& handler);

// Goes in front of a handler that the program has installed since. One thread at a time.
void reclaim_faults();

// A fault kills the process if its thread blocks the signal. Only a thread's first call acts.
void unblock_faults_once();

}  // namespace foothill::check
