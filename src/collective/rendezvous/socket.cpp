#include "collective/rendezvous/socket.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "collective/faults.h"

namespace foothill::collective {
namespace {

constexpr int kFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

union Address {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;
};

Address address_of(const Endpoint& endpoint) {
  Address result{.v6 = {}};
  result.any.sa_family = endpoint.family;
  if (endpoint.family == AF_INET) {
    result.v4.sin_port = htons(endpoint.port);
    std::memcpy(&result.v4.sin_addr, endpoint.address.data(), sizeof(in_addr));
  } else {
    result.v6.sin6_port = htons(endpoint.port);
    std::memcpy(&result.v6.sin6_addr, endpoint.address.data(), sizeof(in6_addr));
  }
  return result;
}

bool may_succeed_later() { return errno == EAGAIN || errno == EINTR; }

void send_without_delay(int descriptor) {
  const int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

}  // namespace

std::optional<Endpoint> Endpoint::of(const sockaddr& source) {
  Endpoint result{.family = source.sa_family};
  if (source.sa_family == AF_INET) {
    const auto& v4 = reinterpret_cast<const sockaddr_in&>(source);
    std::memcpy(result.address.data(), &v4.sin_addr, sizeof(in_addr));
    result.port = ntohs(v4.sin_port);
  } else if (source.sa_family == AF_INET6) {
    const auto& v6 = reinterpret_cast<const sockaddr_in6&>(source);
    std::memcpy(result.address.data(), &v6.sin6_addr, sizeof(in6_addr));
    result.port = ntohs(v6.sin6_port);
  } else {
    return std::nullopt;
  }
  return result;
}

std::optional<Endpoint> Endpoint::parse(const std::string& numeric_address) {
  for (const uint16_t family : {AF_INET, AF_INET6}) {
    Endpoint result{.family = family};
    if (inet_pton(family, numeric_address.c_str(), result.address.data()) == 1) return result;
  }
  return std::nullopt;
}

bool Endpoint::is_loopback() const {
  return family == AF_INET ? address[0] == IN_LOOPBACKNET
                           : std::memcmp(address.data(), &in6addr_loopback, address.size()) == 0;
}

std::string Endpoint::host() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(family, address.data(), text.data(), text.size());
  return text.data();
}

std::string Endpoint::describe() const { return fmt::format("{} port {}", host(), port); }

Socket Socket::open(const Endpoint& endpoint) {
  const int descriptor = socket(endpoint.family, SOCK_STREAM | kFlags, 0);
  if (descriptor < 0) fail(kNoResource, "no socket could be opened ({})", std::strerror(errno));
  send_without_delay(descriptor);
  return Socket(descriptor);
}

Socket Socket::listen_on(const Endpoint& endpoint) {
  Socket result = open(endpoint);
  const Address address = address_of(endpoint);
  if (bind(result.descriptor_, &address.any, sizeof address) != 0 ||
      listen(result.descriptor_, SOMAXCONN) != 0) {
    const char* cause = std::strerror(errno);
    fail(kNoResource, "nothing can listen on {} ({})", endpoint.host(), cause);
  }
  return result;
}

Socket Socket::connect_to(const Endpoint& endpoint, Clock::time_point deadline) {
  Socket result = open(endpoint);
  const Address address = address_of(endpoint);
  int error = connect(result.descriptor_, &address.any, sizeof address) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    error = ETIMEDOUT;
    socklen_t size = sizeof error;
    if (result.await(POLLOUT, deadline)) {
      getsockopt(result.descriptor_, SOL_SOCKET, SO_ERROR, &error, &size);
    }
  }
  if (error != 0) throw std::system_error(error, std::generic_category());
  return result;
}

Socket::~Socket() {
  if (descriptor_ >= 0) close(descriptor_);
}

Endpoint Socket::endpoint() const {
  Address address{.v6 = {}};
  socklen_t size = sizeof address;
  getsockname(descriptor_, &address.any, &size);
  return Endpoint::of(address.any).value_or(Endpoint());
}

std::optional<Socket> Socket::accept() const {
  const int descriptor = accept4(descriptor_, nullptr, nullptr, kFlags);
  if (descriptor >= 0) return Socket(descriptor);
  if (errno == EMFILE || errno == ENFILE) throw std::system_error(errno, std::generic_category());
  return std::nullopt;
}

bool Socket::await(short events, Clock::time_point deadline) const {
  pollfd request{descriptor_, events, 0};
  while (poll(&request, 1, milliseconds_until(deadline)) <= 0) {
    if (Clock::now() >= deadline) return false;
  }
  return true;
}

bool Socket::read_into(std::string& text) const {
  std::array<char, 16384> piece{};
  const ssize_t count = recv(descriptor_, piece.data(), piece.size(), 0);
  if (count > 0) text.append(piece.data(), count);
  return count > 0 || (count < 0 && may_succeed_later());
}

std::optional<size_t> Socket::write_some(std::string_view text) const {
  const ssize_t count = send(descriptor_, text.data(), text.size(), MSG_NOSIGNAL);
  if (count < 0 && !may_succeed_later()) return std::nullopt;
  return std::max<ssize_t>(count, 0);
}

int milliseconds_until(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX));
}

}  // namespace foothill::collective
