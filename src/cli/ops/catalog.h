// The operators that the public headers declare, each callable without knowing its prototype.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "aclnn/acl_meta.h"

namespace foothill::cli {

struct Parameter {
  enum class Kind : uint8_t {
    kTensor,
    kTensorList,
    kScalarList,
    kScalar,
    kNumber,
    kIntArray,
    kBoolArray,
    kDType,
    kText
  };

  std::string_view name;
  Kind kind;

  bool has_dtype() const { return kind <= Kind::kScalar; }
  bool is_optional() const { return name.ends_with("Optional"); }
};

// An argument of any type.
struct Word {
  void* pointer = nullptr;
  int number = 0;
};

struct Operator {
  std::string_view name;
  std::string_view header;
  std::vector<Parameter> parameters;  // Without workspaceSize and executor.
  std::function<aclnnStatus(std::span<const Word>)> phase_one;  // With them.
};

// In the order of their names.
std::vector<Operator> declared_operators();

}  // namespace foothill::cli
