#pragma once

#include <nlohmann/json.hpp>

namespace foothill::cli {

using Json = nlohmann::ordered_json;

}  // namespace foothill::cli
