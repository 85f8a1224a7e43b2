#include "collective/gloo/watched_transport.h"

#include <gloo/common/error.h>

#include <condition_variable>

namespace foothill::collective {
namespace {

constexpr Milliseconds kBetweenRounds{250};

[[noreturn]] void refuse(const std::string& what) {
  throw std::logic_error("Gloo " + what + ", which Foothill does not expect of it");
}

}  // namespace

class WatchedTransport::WatchedBuffer final : public gloo::transport::UnboundBuffer {
 public:
  WatchedBuffer(WatchedTransport& transport, void* data, size_t bytes)
      : UnboundBuffer(data, bytes), transport_(transport) {}

  void send(int peer, uint64_t slot, size_t offset, size_t bytes) override {
    begin(sends_, peer, true).send(peer, slot, offset, bytes);
  }
  void recv(int peer, uint64_t slot, size_t offset, size_t bytes) override {
    begin(receives_, peer, false).recv(peer, slot, offset, bytes);
  }
  bool waitSend(int* peer, Milliseconds timeout) override { return finish(sends_, peer, timeout); }
  bool waitRecv(int* peer, Milliseconds timeout) override {
    return finish(receives_, peer, timeout);
  }

  void recv(std::vector<int> /*peers*/, uint64_t /*slot*/, size_t /*offset*/,
            size_t /*bytes*/) override {
    refuse("receives from any rank");
  }
  void abortWaitSend() override { refuse("aborts a wait"); }
  void abortWaitRecv() override { refuse("aborts a wait"); }

 private:
  UnboundBuffer& begin(std::list<Transfer>& transfers, int peer, bool sends) {
    transfers.push_back({transport_.inner_->createUnboundBuffer(ptr, size), peer, sends});
    return *transfers.back().buffer;
  }

  bool finish(std::list<Transfer>& transfers, int* peer, Milliseconds timeout) {
    if (transfers.empty()) refuse("waits for nothing");
    transport_.await(transfers.front(), timeout);
    if (peer != nullptr) *peer = transfers.front().peer;
    transfers.pop_front();
    return true;
  }

  WatchedTransport& transport_;
  std::list<Transfer> sends_;
  std::list<Transfer> receives_;
};

bool WatchedTransport::Transfer::wait(Milliseconds timeout) const {
  return sends ? buffer->waitSend(timeout) : buffer->waitRecv(timeout);
}

void WatchedTransport::Transfer::abort() const {
  sends ? buffer->abortWaitSend() : buffer->abortWaitRecv();
}

WatchedTransport::WatchedTransport(std::shared_ptr<Context> inner,
                                   std::vector<BorrowedSocket> sockets)
    : Context(inner->rank, inner->size),
      inner_(std::move(inner)),
      sockets_(std::move(sockets)),
      watchman_([this](const std::stop_token& stop) { watch(stop); }) {}

std::unique_ptr<gloo::transport::Pair>& WatchedTransport::getPair(int peer) {
  return inner_->getPair(peer);
}

std::unique_ptr<gloo::transport::Pair>& WatchedTransport::createPair(int peer) {
  return inner_->createPair(peer);
}

Buffer WatchedTransport::createUnboundBuffer(void* data, size_t bytes) {
  return std::make_unique<WatchedBuffer>(*this, data, bytes);
}

std::optional<int> WatchedTransport::cutter() const {
  const int peer = cutter_;
  return peer < 0 ? std::nullopt : std::optional(peer);
}

// A wait that times out closes all connections and wakes all waits. closeConnections wakes none.
void WatchedTransport::close() try {
  inner_->createUnboundBuffer(nullptr, 0)->waitRecv(Milliseconds(0));
} catch (const gloo::IoException&) {
  return;
}

void WatchedTransport::await(const Transfer& transfer, Milliseconds timeout) {
  {
    const auto strike = [this](const Transfer* done) {
      const std::lock_guard lock(awaited_mutex_);
      awaited_.remove(done);
    };
    const std::unique_ptr<const Transfer, decltype(strike)> entry(&transfer, strike);
    {
      const std::lock_guard lock(awaited_mutex_);
      awaited_.push_back(&transfer);
    }
    if (transfer.wait(timeout)) return;
  }
  // Aborted. It may have ended just before its connection did; if not, this throws.
  cutter_ = transfer.peer;
  while (!transfer.wait(Milliseconds(0))) continue;
  cutter_ = -1;
}

void WatchedTransport::watch(const std::stop_token& stop) {
  std::condition_variable_any alarm;
  std::unique_lock lock(awaited_mutex_);
  while (!alarm.wait_for(lock, stop, kBetweenRounds, [&] { return stop.stop_requested(); })) {
    for (const Transfer* transfer : awaited_) {
      if (sockets_[transfer->peer].is_closed()) transfer->abort();
    }
  }
}

}  // namespace foothill::collective
