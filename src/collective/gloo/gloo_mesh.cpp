// The plug-in. Only this folder knows Gloo.
#include <gloo/allgather.h>
#include <gloo/allreduce.h>
#include <gloo/alltoallv.h>
#include <gloo/broadcast.h>
#include <gloo/reduce.h>
#include <gloo/rendezvous/context.h>
#include <gloo/transport/tcp/device.h>
#include <pthread.h>

#include <future>

#include "collective/gloo/watched_transport.h"
#include "collective/mesh.h"

namespace foothill::collective {
namespace {

// The top byte of a slot tells Gloo's algorithms apart, which use the small values.
constexpr uint64_t kMessageSlots = uint64_t{0x46} << 56U;
constexpr uint64_t kProbeSlot = uint64_t{0x47} << 56U;

// Each segment costs a round of notifications and wake-ups. Gloo's default is a quarter of this.
constexpr size_t kSegmentBytes = size_t{4} << 20U;

// Gloo waits for a connection this many times as long as it is told to.
constexpr int kConnectFactor = 5;

class GlooStore final : public gloo::rendezvous::Store {
 public:
  explicit GlooStore(collective::Store& store) : store_(store) {}

  void set(const std::string& key, const std::vector<char>& data) override {
    store_.set(key, {data.begin(), data.end()});
  }
  std::vector<char> get(const std::string& key) override {
    const std::string value = store_.get(key);
    return {value.begin(), value.end()};
  }
  using gloo::rendezvous::Store::wait;
  void wait(const std::vector<std::string>& keys) override {
    for (const std::string& key : keys) store_.get(key);
  }

 private:
  collective::Store& store_;
};

// Gloo's thread spins while another holds a connection's lock. If it wakes up on that one's CPU and
// preempts it, both lose a time slice. A batch thread does not preempt, and it inherits the policy.
std::shared_ptr<gloo::transport::Device> create_device(const std::string& address) {
  const auto create = [&] {
    const sched_param priority{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &priority);
    pthread_setname_np(pthread_self(), "foothill-gloo");
    return gloo::transport::tcp::CreateDevice(address.c_str());
  };
  return std::async(std::launch::async, create).get();
}

// Gloo takes the store by a shared pointer since April 2025, and by reference before.
template <class Context>
void connect(Context& context, const std::shared_ptr<GlooStore>& store,
             std::shared_ptr<gloo::transport::Device>& device) {
  if constexpr (requires { context.connectFullMesh(store, device); }) {
    context.connectFullMesh(store, device);
  } else {
    context.connectFullMesh(*store, device);
  }
}

class WatchedContext final : public gloo::rendezvous::Context {
 public:
  WatchedContext(const MeshOptions& options, Store& store) : Context(options.rank, options.size) {
    std::shared_ptr<gloo::transport::Device> device = create_device(options.address);
    setTimeout(options.connect_timeout / kConnectFactor);
    connect(*this, std::make_shared<GlooStore>(store), device);
    setTimeout(options.timeout);
    transportContext_ =
        std::make_shared<WatchedTransport>(transportContext_, find_sockets(*this, store));
  }

  WatchedTransport& transport() const { return static_cast<WatchedTransport&>(*transportContext_); }
};

class GlooDelivery final : public Delivery {
 public:
  GlooDelivery(Buffer buffer, bool sends, int peer, uint64_t slot)
      : buffer_(std::move(buffer)), sends_(sends) {
    try {
      sends ? buffer_->send(peer, slot) : buffer_->recv(peer, slot);
    } catch (const gloo::IoException&) {
      is_lost_ = true;
    }
  }

  bool is_lost() const { return is_lost_; }

  bool wait(Milliseconds timeout) override try {
    return !is_lost_ && (sends_ ? buffer_->waitSend(timeout) : buffer_->waitRecv(timeout));
  } catch (const gloo::IoException&) {
    return false;
  }

 private:
  Buffer buffer_;
  bool sends_;
  bool is_lost_ = false;
};

class GlooMesh final : public Mesh {
 public:
  explicit GlooMesh(std::shared_ptr<WatchedContext> context) : context_(std::move(context)) {}

  void all_reduce(Bytes data, const Reduction& reduction) override {
    gloo::AllreduceOptions options(context_);
    set_reduced(options, data, reduction);
    options.setMaxSegmentSize(kSegmentBytes);
    // The ring sends twice as many messages or more, which pays only where it overlaps segments.
    using Algorithm = gloo::AllreduceOptions::Algorithm;
    options.setAlgorithm(data.size() > kSegmentBytes ? Algorithm::RING : Algorithm::BCUBE);
    gloo::allreduce(options);
  }

  void reduce(Bytes data, const Reduction& reduction, int root) override {
    gloo::ReduceOptions options(context_);
    set_reduced(options, data, reduction);
    options.setRoot(root);
    gloo::reduce(options);
  }

  void broadcast(Bytes data, int root) override {
    gloo::BroadcastOptions options(context_);
    options.setOutput(data.data(), data.size());
    options.setRoot(root);
    gloo::broadcast(options);
  }

  void all_gather(Bytes data) override {
    gloo::AllgatherOptions options(context_);
    options.setOutput(data.data(), data.size());
    gloo::allgather(options);
  }

  void all_to_all(Bytes in, const std::vector<int64_t>& in_sizes, Bytes out,
                  const std::vector<int64_t>& out_sizes) override {
    gloo::AlltoallvOptions options(context_);
    options.setInput(in.data(), in_sizes);
    options.setOutput(out.data(), out_sizes);
    gloo::alltoallv(options);
  }

  std::unique_ptr<Delivery> send(int peer, uint64_t channel, Bytes data) override {
    return std::make_unique<GlooDelivery>(buffer_of(data), true, peer, kMessageSlots | channel);
  }
  std::unique_ptr<Delivery> receive(int peer, uint64_t channel, Bytes data) override {
    return std::make_unique<GlooDelivery>(buffer_of(data), false, peer, kMessageSlots | channel);
  }

  std::vector<int> sever() override {
    std::vector<int> closed;
    for (int peer = 0; peer < context_->size; ++peer) {
      if (peer == context_->rank) continue;
      if (GlooDelivery(buffer_of({}), true, peer, kProbeSlot).is_lost()) closed.push_back(peer);
    }
    context_->transport().close();
    const std::optional<int> cutter = context_->transport().cutter();
    return cutter ? std::vector{*cutter} : closed;
  }

  void disown() override {
    for (const BorrowedSocket& socket : context_->transport().sockets()) socket.disown();
  }

 private:
  Buffer buffer_of(Bytes data) { return context_->createUnboundBuffer(data.data(), data.size()); }

  // Gloo wants a type only for its size.
  template <class Options>
  void set_reduced(Options& options, Bytes data, const Reduction& reduction) {
    switch (reduction.element_size) {
      case 1: options.template setOutput<uint8_t>(buffer_of(data)); break;
      case 2: options.template setOutput<uint16_t>(buffer_of(data)); break;
      case 4: options.template setOutput<uint32_t>(buffer_of(data)); break;
      default: options.template setOutput<uint64_t>(buffer_of(data)); break;
    }
    options.setReduceFunction(reduction.combine);
  }

  std::shared_ptr<WatchedContext> context_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] Mesh* foothill_connect_mesh(const MeshOptions& options,
                                                                      Store& store) {
  return new GlooMesh(std::make_shared<WatchedContext>(options, store));
}

}  // namespace foothill::collective
