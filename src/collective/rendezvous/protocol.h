// A guest sends a Greeting, and then records. The host sends each guest the records of all, among
// them its own about who has arrived and what went wrong. All numbers are little-endian.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "collective/rendezvous/socket.h"

namespace foothill::collective {

using Secret = std::array<uint8_t, 32>;

Secret random_secret();
// In constant time.
bool are_equal(const Secret& a, const Secret& b);

// What the root info holds.
struct Invitation {
  // The last character is the version of all that the ranks send each other.
  static constexpr std::array<char, 8> kMark{'F', 'o', 'o', 't', 'h', 'i', 'l', '1'};

  std::array<char, 8> mark = kMark;
  uint64_t group = 0;  // A name, which is no secret.
  Secret secret{};
  Endpoint host;
  uint32_t unused = 0;
};

struct Greeting {
  Secret secret;
  uint32_t rank;
  uint32_t size;
  uint32_t is_on_loopback;
};

struct Record {
  std::string key;
  std::string value;
};

inline constexpr size_t kLongestRecord = size_t{1} << 20U;

// The host's keys. The values of the last two are a message, and a rank.
inline std::string arrival_key(int64_t rank) { return "arrived " + std::to_string(rank); }
inline constexpr const char* kDisagreementKey = "disagreement";
inline constexpr const char* kDepartureKey = "departure";

std::string encode(const Record& record);
// Removes the first record from the text, if all of it is there.
std::optional<Record> take_record(std::string& text);

}  // namespace foothill::collective
