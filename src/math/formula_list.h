// The names of the elementwise formulas, which fill every back end's kernel table.
#pragma once

#include <cstddef>
#include <cstdint>

// The build lists every struct of formulas/ that has a Signature, as FOOTHILL_FORMULAS(X). There,
// X(Name) stands for Formula::kName and for the struct math::Name.
#include "formula_names.inc"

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
