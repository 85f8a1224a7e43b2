#include "cli/ops/catalog.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

#include "declared_operators.h"

namespace foothill::cli {
namespace {

template <class T>
constexpr Parameter::Kind kind_of() {
  if constexpr (std::is_convertible_v<T, const aclTensor*>) {
    return Parameter::Kind::kTensor;
  } else if constexpr (std::is_convertible_v<T, const aclScalar*>) {
    return Parameter::Kind::kScalar;
  } else if constexpr (std::is_convertible_v<T, const aclTensorList*>) {
    return Parameter::Kind::kTensorList;
  } else if constexpr (std::is_convertible_v<T, const aclIntArray*>) {
    return Parameter::Kind::kIntArray;
  } else if constexpr (std::is_convertible_v<T, const aclScalarList*>) {
    return Parameter::Kind::kScalarList;
  } else if constexpr (std::is_convertible_v<T, const aclBoolArray*>) {
    return Parameter::Kind::kBoolArray;
  } else if constexpr (std::is_convertible_v<T, const char*>) {
    return Parameter::Kind::kText;
  } else if constexpr (std::is_same_v<T, aclDataType>) {
    return Parameter::Kind::kDType;
  } else {
    static_assert(std::is_arithmetic_v<T>,
                  "give this type of parameter a Kind, and a value in plain_call.cpp");
    return Parameter::Kind::kNumber;
  }
}

template <class T>
T as(const Word& word) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(word.pointer);
  } else {
    return static_cast<T>(word.number);
  }
}

// Compiled once for each prototype, however many operators share it.
template <class... Types>
Operator declare(const char* name, aclnnStatus (*phase_one)(Types...), const char* header,
                 const std::array<const char*, sizeof...(Types)>& names) {
  Operator result{name, header, {}, {}};
  [&]<size_t... I>(std::index_sequence<I...>) {
    result.parameters = {{names[I], kind_of<std::tuple_element_t<I, std::tuple<Types...>>>()}...};
  }
  (std::make_index_sequence<sizeof...(Types) - 2>{});
  [&]<size_t... I>(std::index_sequence<I...>) {
    result.phase_one = [phase_one](std::span<const Word> words) {
      return phase_one(as<Types>(words[I])...);
    };
  }
  (std::index_sequence_for<Types...>{});
  return result;
}

}  // namespace

std::vector<Operator> declared_operators() {
  std::vector<Operator> operators;
#define FOOTHILL_DECLARE(Name, header, ...) \
  operators.push_back(declare(#Name, Name##GetWorkspaceSize, header, {__VA_ARGS__}));
  FOOTHILL_DECLARED_OPERATORS(FOOTHILL_DECLARE)
#undef FOOTHILL_DECLARE
  std::sort(operators.begin(), operators.end(),
            [](const Operator& a, const Operator& b) { return a.name < b.name; });
  return operators;
}

}  // namespace foothill::cli
