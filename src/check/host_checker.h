// Judges the program's own uses of guarded memory, and then lets them through.
#pragma once

#include "base/lock.h"
#include "check/memory/fault_handler.h"
#include "check/memory/loans.h"
#include "check/memory/system_calls.h"
#include "check/rules/races.h"

namespace foothill::check {

// All but `recall_loans` take the lock themselves.
class HostChecker final : public FaultHandler, public SystemCallHandler {
 public:
  HostChecker(Scene& scene, Lock& lock, Races& races, Backend& inner)
      : scene_(scene), lock_(lock), races_(races), loans_(inner, scene.blocks) {}

  bool owns_address(int64_t address) override;
  bool handle_fault(int64_t address, const Stack& stack) override;

  bool begin_system_call(Range bytes, bool is_written, const char* function) override;
  void end_system_call(Range bytes) override;

  // Closes again what was opened to the program.
  void close_opened_memory();
  void recall_loans() { loans_.recall_all(); }

 private:
  bool is_guarded(int64_t address);

  Scene& scene_;
  Lock& lock_;
  Races& races_;
  Loans loans_;
};

}  // namespace foothill::check
