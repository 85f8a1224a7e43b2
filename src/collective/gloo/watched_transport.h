// When a connection closes, Gloo ends the waits for transfers that have not begun, but not for
// those that are under way. This stands between its algorithms and its transport, and ends those
// too.
#pragma once

#include <gloo/transport/context.h>
#include <gloo/transport/unbound_buffer.h>

#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "collective/gloo/sockets.h"

namespace foothill::collective {

using Buffer = std::unique_ptr<gloo::transport::UnboundBuffer>;

class WatchedTransport final : public gloo::transport::Context {
 public:
  WatchedTransport(std::shared_ptr<Context> inner, std::vector<BorrowedSocket> sockets);

  std::unique_ptr<gloo::transport::Pair>& getPair(int peer) override;
  std::unique_ptr<gloo::transport::Pair>& createPair(int peer) override;
  // Its waits take the transfers in the order in which they began.
  Buffer createUnboundBuffer(void* data, size_t bytes) override;

  const std::vector<BorrowedSocket>& sockets() const { return sockets_; }
  // The rank whose connection cut a transfer. Finding that out closes all the others.
  std::optional<int> cutter() const;
  // Closes every connection.
  void close();

 private:
  class WatchedBuffer;

  // It has a buffer of Gloo's to itself, so that a wait is for a known rank.
  struct Transfer {
    Buffer buffer;
    int peer;
    bool sends;

    bool wait(Milliseconds timeout) const;
    void abort() const;
  };

  void await(const Transfer& transfer, Milliseconds timeout);
  void watch(const std::stop_token& stop);

  std::shared_ptr<Context> inner_;
  const std::vector<BorrowedSocket> sockets_;
  std::atomic<int> cutter_{-1};
  std::mutex awaited_mutex_;
  std::list<const Transfer*> awaited_;
  std::jthread watchman_;
};

}  // namespace foothill::collective
