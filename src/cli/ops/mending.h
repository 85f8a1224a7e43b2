// Finds a call that an operator accepts, as a user would: by changing what each refusal names.
#pragma once

#include <string_view>

#include "cli/ops/plain_call.h"

namespace foothill::cli {

std::optional<PlainCall> find_accepted_call(const Operator& op);

// An accepted call that is like `call`. A parameter that is `fixed` stays as it is.
std::optional<PlainCall> mended(const Operator& op, const PlainCall& call,
                                std::optional<size_t> fixed = std::nullopt);

bool mentions(std::string_view message, const Parameter& parameter);

// Such as [1, 8].
std::vector<std::vector<int64_t>> shapes_in(const std::string& message);

}  // namespace foothill::cli
