// The elementwise formulas. This list fills every back end's kernel table.
#pragma once

#include <cstddef>
#include <cstdint>

// X(Name) stands for Formula::kName, and for the struct math::Name that formulas.h includes.
#define FOOTHILL_FORMULAS(X) \
  X(Reciprocal)              \
  X(Remainder)

namespace foothill {

enum class Formula : uint16_t {
#define FOOTHILL_ENUMERATOR(Name) k##Name,
  FOOTHILL_FORMULAS(FOOTHILL_ENUMERATOR)
#undef FOOTHILL_ENUMERATOR
      kCount
};

inline constexpr auto kFormulaCount = static_cast<size_t>(Formula::kCount);

inline const char* name(Formula formula) {
#define FOOTHILL_NAME(Name) #Name,
  static constexpr const char* kNames[] = {FOOTHILL_FORMULAS(FOOTHILL_NAME)};
#undef FOOTHILL_NAME
  return kNames[static_cast<size_t>(formula)];
}

}  // namespace foothill
