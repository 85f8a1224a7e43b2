#pragma once

#include <string>
#include <vector>

namespace foothill::collective {

// Each rank has a connection to every other, and learns the addresses of all of those.
inline constexpr int kMaxRanks = 256;

// Such as "ranks 1, 2 and 5".
inline std::string name_ranks(const std::vector<int>& ranks) {
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  for (size_t i = 0; i < ranks.size(); ++i) {
    if (i > 0) text += i + 1 == ranks.size() ? " and " : ", ";
    text += std::to_string(ranks[i]);
  }
  return text;
}

}  // namespace foothill::collective
