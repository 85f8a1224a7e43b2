// Sizes of memory as people write them. Every unit is a power of 1024.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foothill {

// Reads "1048576", "512M", "32 GB", "32Gi" or "60.97GiB", in any case.
std::optional<int64_t> parse_byte_size(std::string_view text);

// "60.97 GiB"
std::string format_byte_size(int64_t bytes);

}  // namespace foothill
