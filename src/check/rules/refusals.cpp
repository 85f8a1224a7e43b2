#include "check/rules/refusals.h"

#include "base/handle_table.h"

namespace foothill::check {
namespace {

// These are how a program asks whether the thread has a context.
bool is_probe(const ApiCall& call) {
  return call.name() == "aclrtGetDevice" || call.name() == "aclrtGetCurrentContext";
}

// Programs clean up what they may not have made, and restore a context that they may not have had.
bool tolerates_null(const ApiCall& call) {
  const std::string name = call.name();
  return name.find("Destroy") != std::string::npos || name.starts_with("aclrtFree") ||
         name == "aclrtSetCurrentContext";
}

}  // namespace

void report_refusal(RuleState& rule_state, Lifetimes& lifetimes, const ApiCall& call,
                    const Error& error) {
  const Misuse& misuse = error.misuse();
  // What follows the semicolon is advice, and a finding has its own.
  const std::string_view text = error.what();
  const std::string cause(text.substr(0, text.find("; ")));
  const Range bytes = shifted({misuse.begin, misuse.end}, address_of(misuse.subject));
  const auto report = [&](Id id, Advice advice) {
    rule_state.report({id, cause, advice, {rule_state.party("was refused")}}, bytes);
  };
  const char* free_once = "free memory once, after its last use";
  switch (misuse.kind) {
    case Misuse::Kind::kNone:
    case Misuse::Kind::kMissingOperator:
    case Misuse::Kind::kBadDType:
    case Misuse::Kind::kMissingDType:
    case Misuse::Kind::kMissingMode: return;
    case Misuse::Kind::kOutOfBounds:
      if (const Block* block = rule_state.blocks.around(bytes);
          block != nullptr && block->mappings.unmapper_of(bytes) != nullptr) {
        return report(Id::kUseAfterFree, "unmap memory once, after its last use");
      }
      return report(Id::kOutOfBounds,
                    "allocate more, or correct the sizes; strides and offsets count elements");
    case Misuse::Kind::kFreedMemory: return report(Id::kUseAfterFree, free_once);
    case Misuse::Kind::kBadFree: {
      const Block* block = rule_state.blocks.around(bytes.begin);
      if (block != nullptr && block->freer) return report(Id::kUseAfterFree, free_once);
      const bool is_astray = block != nullptr && block->bytes.begin != bytes.begin;
      return report(is_astray ? Id::kOutOfBounds : Id::kHostPointer,
                    "give aclrtFree the very pointer that aclrtMalloc returned, and aclrtFreeHost "
                    "that of aclrtMallocHost");
    }
    case Misuse::Kind::kHostMemory:
      return report(Id::kHostPointer, "allocate the memory with aclrtMalloc");
    case Misuse::Kind::kStaleHandle:
      if (kind_of(misuse.subject) == HandleKind::kContext && is_probe(call)) return;
      return lifetimes.report_stale(misuse.subject, cause);
    case Misuse::Kind::kNullHandle:
      if (tolerates_null(call)) return;
      [[fallthrough]];
    case Misuse::Kind::kInvalidHandle:
      return rule_state.report(
          {Id::kInvalidHandle,
           cause,
           "create the handle first, check that call's status, and see that the "
           "arguments are in the right order",
           {rule_state.party("was refused")}});
    case Misuse::Kind::kNoContext:
      if (is_probe(call)) return;
      return report(Id::kContext, "call aclrtSetDevice or aclrtSetCurrentContext on this thread");
  }
}

}  // namespace foothill::check
