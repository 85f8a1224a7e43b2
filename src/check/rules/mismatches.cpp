#include "check/rules/mismatches.h"

#include <mutex>
#include <nlohmann/json.hpp>

namespace foothill::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, function, file, line, module, offset, is_python, owner)

namespace {

std::vector<Frame> frames_in(const std::string& testimony) try {
  return nlohmann::json::parse(testimony).get<std::vector<Frame>>();
} catch (const nlohmann::json::exception&) {
  return {};
}

class CallWitness final : public Witness {
 public:
  CallWitness(RuleState& rule_state, Lock& lock)
      : rule_state_(rule_state), lock_(lock), caller_(rule_state.sites.caller()) {}

  std::string testimony(size_t limit) override {
    const std::lock_guard guard(lock_);
    for (nlohmann::json frames = caller_.site->frames(); !frames.empty();
         frames.erase(frames.size() - 1)) {
      std::string text = frames.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
      if (text.size() <= limit) return text;
    }
    return {};
  }

  void report_mismatch(const std::string& message, const std::string& own_action, const Side& other,
                       const std::string& other_testimony) override {
    const std::lock_guard guard(lock_);
    const Caller peer =
        rule_state_.sites.in_other_process(other.function, frames_in(other_testimony));
    rule_state_.report({Id::kCollectiveMismatch,
                        message,
                        "make the same calls in the same order on every rank, with sizes, dtypes, "
                        "reductions and roots that agree",
                        {{caller_, own_action}, {peer, other.action}}});
  }

 private:
  RuleState& rule_state_;
  Lock& lock_;
  Caller caller_;
};

}  // namespace

std::shared_ptr<Witness> witness_of_call(RuleState& rule_state, Lock& lock) {
  const std::lock_guard guard(lock);
  return std::make_shared<CallWitness>(rule_state, lock);
}

}  // namespace foothill::check
