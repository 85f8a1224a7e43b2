// The little of TCP that the rendezvous needs. No socket blocks.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/deadline.h"

namespace foothill::collective {

// Plain bytes, since it travels in the root info.
struct Endpoint {
  std::array<uint8_t, 16> address{};
  uint16_t port = 0;
  uint16_t family = AF_INET;

  // Nothing unless it is IPv4 or IPv6.
  static std::optional<Endpoint> of(const sockaddr& source);
  static std::optional<Endpoint> parse(const std::string& numeric_address);

  bool operator==(const Endpoint&) const = default;
  bool is_loopback() const;
  std::string host() const;
  std::string describe() const;
};

class Socket {
 public:
  // On a port that the system chooses.
  static Socket listen_on(const Endpoint& endpoint);
  // Throws std::system_error if the other side cannot be reached in time.
  static Socket connect_to(const Endpoint& endpoint, Clock::time_point deadline);

  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&&) = delete;
  ~Socket();

  int descriptor() const { return descriptor_; }
  Endpoint endpoint() const;
  std::optional<Socket> accept() const;

  // `events` are poll's. Returns whether one came in time.
  bool await(short events, Clock::time_point deadline) const;
  // Appends some of what has come. Returns false if the connection has ended.
  bool read_into(std::string& text) const;
  // Returns how much was taken, or nothing if the connection has ended.
  std::optional<size_t> write_some(std::string_view text) const;

 private:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  static Socket open(const Endpoint& endpoint);

  int descriptor_;
};

// For poll.
int milliseconds_until(Clock::time_point deadline);

}  // namespace foothill::collective
