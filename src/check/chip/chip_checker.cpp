#include "check/chip/chip_checker.h"

#include <fmt/format.h>

#include <mutex>

#include "check/chip/traps.h"

namespace foothill::check {

void ChipChecker::check_call(const chips::Call& call, const chips::Ruling& ruling) {
  // A limit of the runtime on another chip says nothing of this call.
  if (ruling.rule == nullptr && call.arguments.empty()) return;
  notes.add_call(call, ruling);
  if (ruling.rule != nullptr) report(call, ruling);
  const Site& site = *rule_state_.sites.caller().site;
  if (const char* trap = trap_of_call(call.rules.name, site)) {
    notes.add_trap(trap, site.python_stack());
  }
}

void ChipChecker::report(const chips::Call& call, const chips::Ruling& ruling) {
  const auto [cause, remedy, source] = explain(call, ruling, settings_.presented_chip());
  const bool was_refused = settings_.chip && ruling.verdict == chips::Verdict::kRefused;
  const std::string action =
      ruling.argument != nullptr
          ? fmt::format("is given {} in {}", ruling.argument->name, name(ruling.argument->dtype))
          : "is called";
  rule_state_.report({Id::kChipLimit,
                      fmt::format("{}: {} (source: {})", current_call()->stem, cause, source),
                      remedies_.insert(remedy).first->c_str(),
                      {rule_state_.party(action)},
                      was_refused ? Level::kError : Level::kWarning});
}

void ChipChecker::check_failure(const ApiCall& call, const Misuse& misuse) {
  const auto* subject = static_cast<const char*>(misuse.subject);
  std::string missing;
  if (misuse.kind == Misuse::Kind::kMissingOperator) {
    missing = subject == call.stem ? subject : fmt::format("the legacy operator {}", subject);
  } else if (misuse.kind == Misuse::Kind::kMissingMode) {
    missing = fmt::format("{} with {}", call.stem, subject);
  } else if (misuse.kind == Misuse::Kind::kMissingDType) {
    missing =
        fmt::format("{} with {} in {}", call.stem, subject, name(static_cast<DType>(misuse.begin)));
  } else {
    return;
  }
  notes.add_missing(missing, rule_state_.sites.caller().site->python_stack());
}

void ChipChecker::warned(std::string_view message) {
  const std::lock_guard guard(lock_);
  const python::Stack* stack = python::current_stack();
  if (const std::string name = operator_run_on_cpu(message); !name.empty()) {
    notes.add_cpu_fallback(name, stack);
  } else if (const char* trap = trap_of_warning(message, stack)) {
    notes.add_trap(trap, stack);
  }
}

}  // namespace foothill::check
