// Faults of queued work, between the work and the synchronisation that reports them.
#pragma once

#include <atomic>
#include <optional>

#include "base/error.h"

namespace foothill {

// Call before there can be a fault. Unlike the rest, it may run out of memory.
void prepare_for_faults();

// Holds the first fault that is posted, until that is taken.
class FaultSlot {
 public:
  // Returns whether the slot was empty.
  bool post(const Error& fault);
  std::optional<Error> peek() const;
  std::optional<Error> take();

 private:
  std::atomic<bool> is_posted_{false};
  std::optional<Error> fault_;
};

// Keeps the fault of a stream that is gone, for the device's next synchronisation.
void keep_for_device(int device, const Error& fault);
std::optional<Error> take_kept_fault(int device);

// Says that several streams are about to be given copies of the fault.
void share_fault(const Error& fault);

// Says that a call of the program is about to fail with the fault.
Error reported(const Error& fault);

// For a fault that no call will report: prints it, unless it is a copy of a shared one that the
// program knows.
void drop_fault(const Error& fault);

}  // namespace foothill
