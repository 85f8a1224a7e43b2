#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

inline constexpr int64_t kElements = 8;

// In-place calls on kElements floats, by the operator's name.
using Calls = std::map<std::string, std::function<void()>>;

Calls libtorch_calls();
