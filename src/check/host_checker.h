// Judges the program's own uses of guarded memory, and then lets them through.
#pragma once

#include "base/lock.h"
#include "check/memory/fault_handler.h"
#include "check/memory/host_copies.h"
#include "check/memory/system_calls.h"
#include "check/rules/races.h"

namespace foothill::check {

// All but `write_back_copies` take the lock themselves.
class HostChecker final : public FaultHandler, public SystemCallHandler {
 public:
  HostChecker(RuleState& rule_state, Lock& lock, Races& races, Backend& inner)
      : rule_state_(rule_state),
        lock_(lock),
        races_(races),
        host_copies_(inner, rule_state.blocks) {}

  bool owns_address(int64_t address) override;
  bool handle_fault(int64_t address, const Stack& stack) override;

  bool begin_system_call(Range bytes, bool is_written, const char* function) override;
  void end_system_call(Range bytes) override;

  // Closes again what was opened to the program.
  void close_opened_memory();
  void write_back_copies() { host_copies_.write_back_all(); }

 private:
  bool is_guarded(int64_t address);

  RuleState& rule_state_;
  Lock& lock_;
  Races& races_;
  HostCopies host_copies_;
};

}  // namespace foothill::check
