#include "plan/step.h"

#include <bit>

#include "plan/primitives/costs.h"

namespace foothill {
namespace {

template <class Kind>
constexpr std::span<const Access> access_of() {
  if constexpr (requires { Kind::kAccess; }) return Kind::kAccess;
  return {};
}

template <class... Kinds>
constexpr auto access_table(std::type_identity<std::variant<Kinds...>> /*primitives*/) {
  return std::array{access_of<Kinds>()...};
}

constexpr auto kAccessTable = access_table(std::type_identity<Primitive>());

size_t role_of_input(uint32_t roles, size_t input) {
  for (size_t skipped = 0; skipped <= input; ++skipped) roles &= roles - 1;
  return std::countr_zero(roles);
}

}  // namespace

const char* name(const Primitive& primitive) {
  return std::visit([](const auto& kind) { return kind.kName; }, primitive);
}

std::span<const Access> Step::access_by_role() const { return kAccessTable[primitive.index()]; }

Step& Step::set(size_t role, const View& view) {
  const std::span<const Access> by_role = access_by_role();
  if (!by_role.empty()) roles |= 1U << role;
  if (!by_role.empty() && by_role[role] == kWritten) {
    side_outputs.push_back(view);
  } else {
    inputs.push_back(view);
  }
  return *this;
}

const View& Step::operator[](size_t role) const {
  const size_t before = std::popcount(roles & ((1U << role) - 1));
  if (before == 0) return output;
  return before <= inputs.size() ? inputs[before - 1] : side_outputs[before - 1 - inputs.size()];
}

Access Step::access(size_t input) const {
  return std::visit(
      [&]<class Kind>(const Kind& kind) {
        if constexpr (requires { Kind::kAccess; }) {
          const size_t role = role_of_input(roles, input);
          if constexpr (requires { kind.reads_only_part(*this, role); }) {
            if (kind.reads_only_part(*this, role)) return kIndexed;
          }
          return Kind::kAccess[role];
        } else {
          return kind.access(input);
        }
      },
      primitive);
}

double Step::cost() const {
  return std::visit(
      [&](const auto& kind) {
        if constexpr (requires { kind.cost(*this); }) {
          return kind.cost(*this);
        } else {
          return costs::one_pass(*this);
        }
      },
      primitive);
}

const View* Step::index() const {
  return std::visit(
      [&]<class Kind>(const Kind&) -> const View* {
        if constexpr (requires { Kind::kIndex; }) return &(*this)[Kind::kIndex];
        return nullptr;
      },
      primitive);
}

IndexRule Step::index_rule() const {
  return std::visit(
      [&]<class Kind>(const Kind& kind) -> IndexRule {
        if constexpr (requires { Kind::kIndex; }) return kind.index_rule(*this);
        return {};
      },
      primitive);
}

}  // namespace foothill
