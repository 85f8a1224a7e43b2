#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "base/error.h"
#include "base/function_ref.h"

namespace foothill::test {

inline testing::AssertionResult fails(FunctionRef<void()> call, aclError status,
                                      std::string_view cause) {
  try {
    call();
  } catch (const Error& error) {
    const bool named = std::string_view(error.what()).find(cause) != std::string_view::npos;
    return testing::AssertionResult(error.status() == status && named)
           << error.status() << ": " << error.what();
  }
  return testing::AssertionFailure() << "it succeeds";
}

}  // namespace foothill::test
