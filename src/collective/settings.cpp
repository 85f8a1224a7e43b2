#include "collective/settings.h"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <set>
#include <vector>

#include "base/variable.h"
#include "collective/faults.h"

namespace foothill::collective {
namespace {

constexpr int kUsualConnectTimeout = 120;
// What torch-npu takes the default to be.
constexpr int kUsualTimeout = 1836;
// In seconds, this is for ever.
constexpr int kLongestTimeout = INT32_MAX;

struct Interface {
  std::string name;
  Endpoint endpoint;
};

// It means nothing on another host.
bool is_link_local(const Endpoint& endpoint) {
  return endpoint.family == AF_INET6 && endpoint.address[0] == 0xFE &&
         (endpoint.address[1] & 0xC0U) == 0x80;
}

// IPv4 first.
std::vector<Interface> interfaces() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) {
    fail(kNoResource, "the network interfaces cannot be listed ({})", std::strerror(errno));
  }
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  std::vector<Interface> found;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || (entry->ifa_flags & IFF_UP) == 0) continue;
    const std::optional<Endpoint> endpoint = Endpoint::of(*entry->ifa_addr);
    if (endpoint && !is_link_local(*endpoint)) found.push_back({entry->ifa_name, *endpoint});
  }
  std::stable_partition(found.begin(), found.end(),
                        [](const Interface& entry) { return entry.endpoint.family == AF_INET; });
  return found;
}

Endpoint interface_at(const Variable& variable) {
  const std::optional<Endpoint> wanted = Endpoint::parse(std::string(variable.value));
  std::set<std::string> addresses;
  for (const Interface& candidate : interfaces()) {
    if (candidate.endpoint == wanted) return candidate.endpoint;
    addresses.insert(candidate.endpoint.host());
  }
  variable.refuse(fmt::format("an address of this host ({})", alternatives(addresses)));
}

bool consume(std::string_view& text, char mark) {
  const bool is_there = text.starts_with(mark);
  if (is_there) text.remove_prefix(1);
  return is_there;
}

// Beginnings of names, or after "=" whole ones. After "^" they are the ones not to use.
Endpoint interface_named(const Variable& variable) {
  std::string_view list = variable.value;
  const bool excludes = consume(list, '^');
  const bool is_exact = consume(list, '=');
  const std::vector<std::string_view> patterns = split(list, ',');
  const auto is_listed = [&](const Interface& candidate, bool whole) {
    return std::any_of(patterns.begin(), patterns.end(), [&](std::string_view pattern) {
      return whole ? candidate.name == pattern
                   : !pattern.empty() && candidate.name.starts_with(pattern);
    });
  };
  // Lower is better: eth1 means eth1 before eth10, and loopback reaches no other host.
  const auto demerit = [&](const Interface& candidate) {
    return std::pair(!is_listed(candidate, true), candidate.endpoint.is_loopback());
  };
  std::optional<Interface> best;
  std::set<std::string> names;
  for (const Interface& candidate : interfaces()) {
    names.insert(candidate.name);
    if (is_listed(candidate, is_exact) == excludes) continue;
    if (!best || demerit(candidate) < demerit(*best)) best = candidate;
  }
  if (best) return best->endpoint;
  variable.refuse(fmt::format("an interface of this host ({})", alternatives(names)));
}

Variable read(const char* name) { return {name, std::getenv(name)}; }

Endpoint chosen_interface() {
  if (const Variable address = read("HCCL_IF_IP"); !address.value.empty()) {
    return interface_at(address);
  }
  if (const Variable name = read("HCCL_SOCKET_IFNAME"); !name.value.empty()) {
    return interface_named(name);
  }
  return {.address = {127, 0, 0, 1}};
}

}  // namespace

NetworkSettings read_network_settings() {
  const int connecting =
      read("HCCL_CONNECT_TIMEOUT").as_number(1, kLongestTimeout).value_or(kUsualConnectTimeout);
  const int waiting =
      read("HCCL_EXEC_TIMEOUT").as_number(0, kLongestTimeout).value_or(kUsualTimeout);
  return {chosen_interface(), std::chrono::seconds(connecting),
          std::chrono::seconds(waiting == 0 ? kLongestTimeout : waiting)};
}

}  // namespace foothill::collective
