#include "check/rules/lifetimes.h"

#include <fmt/format.h>

#include <map>

#include "base/handle_table.h"

namespace foothill::check {
namespace {

constexpr size_t kEndedLivesKept = 4096;

// A reset releases these, so programs may leave them.
bool belongs_to_device(HandleKind kind) {
  return kind == HandleKind::kContext || kind == HandleKind::kStream || kind == HandleKind::kEvent;
}

const char* advice_on_leak(HandleKind kind) {
  switch (kind) {
    case HandleKind::kExecutor:
      return "launch it, or if it is repeatable or unwanted, call aclDestroyAclOpExecutor";
    case HandleKind::kPhysicalMemory: return "free it with aclrtFreePhysical";
    case HandleKind::kGraph: return "destroy it with aclmdlRIDestroy";
    case HandleKind::kCommunicator: return "destroy it with HcclCommDestroy";
    default: return "call its aclDestroy function, which may come right after the launch";
  }
}

// Adds up what was made in one place.
class Leaks {
 public:
  void add(const Caller& maker, const char* what, const char* advice, int64_t bytes) {
    Group& group =
        groups_.try_emplace({maker.name(), maker.site->identity()}, Group{maker, what, advice})
            .first->second;
    ++group.count;
    group.bytes += bytes;
  }

  void report(RuleState& rule_state) const {
    for (const auto& [key, group] : groups_) {
      const std::string size = group.bytes > 0 ? fmt::format(", {} bytes in all", group.bytes) : "";
      rule_state.report({Id::kLeak,
                         fmt::format("alive at exit: {} {}{}{}", group.count, group.what,
                                     group.count == 1 ? "" : "s", size),
                         group.advice,
                         {{group.maker, group.count == 1 ? "made it" : "made them"}},
                         Level::kWarning});
    }
  }

 private:
  struct Group {
    Caller maker;
    const char* what;
    const char* advice;
    int64_t count = 0;
    int64_t bytes = 0;
  };

  std::map<std::pair<std::string, std::string>, Group> groups_;
};

}  // namespace

void Lifetimes::begin(const void* handle) { lives_[handle] = {rule_state_.sites.caller(), {}}; }

void Lifetimes::end(const void* handle) {
  lives_[handle].ender = rule_state_.sites.caller();
  ended_.push_back(handle);
  if (ended_.size() <= kEndedLivesKept) return;
  lives_.erase(ended_.front());
  ended_.pop_front();
}

void Lifetimes::report_stale(const void* handle, const std::string& message) {
  const auto known = lives_.find(handle);
  const Life life = known != lives_.end() ? known->second : Life();
  const HandleKind kind = kind_of(handle);
  const bool was_consumed = kind == HandleKind::kExecutor &&
                            (!life.ender || life.ender->name() != "aclDestroyAclOpExecutor");
  Finding finding{
      kind == HandleKind::kContext ? Id::kContext : Id::kUseAfterFree,
      message,
      {"destroy it once, after its last use; a list destroys its members",
       "torch-npu destroys its streams at exit, so join every thread that uses the device first"},
      {rule_state_.party(fmt::format("uses the {}", name(kind)))}};
  if (was_consumed) {
    finding.id = Id::kExecutorReuse;
    finding.advice =
        "call GetWorkspaceSize for each launch, or aclSetAclOpExecutorRepeatable before the first";
  }
  if (life.ender)
    finding.background.push_back({*life.ender, was_consumed ? "consumed it" : "destroyed it"});
  if (life.maker) finding.background.push_back({*life.maker, "made it"});
  rule_state_.report(finding);
}

void Lifetimes::report_leaks() {
  Leaks leaks;
  rule_state_.blocks.for_each_live([&](const Block& block) {
    if (block.inherited) return;
    if (block.kind == Block::Kind::kReserved) {
      return leaks.add(*block.allocator, "reservation", "release it with aclrtReleaseMemAddress",
                       0);
    }
    leaks.add(*block.allocator, block.is_pinned() ? "pinned allocation" : "device allocation",
              block.is_pinned() ? "free it with aclrtFreeHost" : "free it with aclrtFree",
              block.bytes.size());
  });
  for (const auto& [handle, life] : lives_) {
    const HandleKind kind = kind_of(handle);
    if (!life.maker || life.ender || life.inherited || belongs_to_device(kind)) continue;
    if (kind == HandleKind::kTaskGroup) continue;  // Its graph stands for it.
    leaks.add(*life.maker, name(kind), advice_on_leak(kind), 0);
  }
  leaks.report(rule_state_);
}

void Lifetimes::restart_in_child() {
  for (auto& [handle, life] : lives_) life.inherited = true;
}

}  // namespace foothill::check
