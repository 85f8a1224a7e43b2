#include "collective/rendezvous/protocol.h"

#include <unistd.h>

#include <cstring>

#include "collective/faults.h"

namespace foothill::collective {
namespace {

struct Sizes {
  uint32_t key;
  uint32_t value;
};

}  // namespace

Secret random_secret() {
  Secret secret{};
  if (getentropy(secret.data(), secret.size()) == 0) return secret;
  fail(kNoResource, "the system gives no random bytes ({})", std::strerror(errno));
}

bool are_equal(const Secret& a, const Secret& b) {
  unsigned difference = 0;
  for (size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

std::string encode(const Record& record) {
  const Sizes sizes{static_cast<uint32_t>(record.key.size()),
                    static_cast<uint32_t>(record.value.size())};
  return std::string(reinterpret_cast<const char*>(&sizes), sizeof sizes) + record.key +
         record.value;
}

std::optional<Record> take_record(std::string& text) {
  Sizes sizes{};
  if (text.size() < sizeof sizes) return std::nullopt;
  std::memcpy(&sizes, text.data(), sizeof sizes);
  const size_t end = sizeof sizes + sizes.key + sizes.value;
  if (text.size() < end) return std::nullopt;
  Record record{text.substr(sizeof sizes, sizes.key), text.substr(end - sizes.value, sizes.value)};
  text.erase(0, end);
  return record;
}

}  // namespace foothill::collective
