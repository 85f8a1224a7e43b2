// What collectives need of Gloo, which a plug-in provides.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace foothill::collective {

using Bytes = std::span<std::byte>;
using Milliseconds = std::chrono::milliseconds;

struct Reduction {
  size_t element_size;
  // `out` may be either input.
  void (*combine)(void* out, const void* a, const void* b, size_t count);
};

// Where the ranks leave their addresses for each other.
class Store {
 public:
  virtual ~Store() = default;

  virtual void set(const std::string& key, const std::string& value) = 0;
  // Waits for it.
  virtual std::string get(const std::string& key) = 0;
};

// A message that is on its way. The mesh must be severed if this goes before it has arrived.
class Delivery {
 public:
  virtual ~Delivery() = default;

  // Returns whether it has arrived. Running out of time severs the mesh.
  virtual bool wait(Milliseconds timeout) = 0;
};

// Connections among all ranks. Collectives run one at a time, and messages on any thread. They
// throw if a connection closes, or stalls for longer than the mesh's timeout.
class Mesh {
 public:
  virtual ~Mesh() = default;

  virtual void all_reduce(Bytes data, const Reduction& reduction) = 0;
  // It spoils the data of the other ranks.
  virtual void reduce(Bytes data, const Reduction& reduction, int root) = 0;
  virtual void broadcast(Bytes data, int root) = 0;
  // The rank's own part is in its place already.
  virtual void all_gather(Bytes data) = 0;
  // Each has a part for every rank, one after the other.
  virtual void all_to_all(Bytes in, const std::vector<int64_t>& in_sizes, Bytes out,
                          const std::vector<int64_t>& out_sizes) = 0;

  // Messages on one channel, a number below 2^56, keep their order, and must fit where they go.
  virtual std::unique_ptr<Delivery> send(int peer, uint64_t channel, Bytes data) = 0;
  virtual std::unique_ptr<Delivery> receive(int peer, uint64_t channel, Bytes data) = 0;

  // Closes every connection, which ends the waits of this rank and of the others. Returns the
  // ranks whose connections were closed already.
  virtual std::vector<int> sever() = 0;

  // In the child of a fork: closes its copies of the connections, which would keep them open.
  virtual void disown() = 0;
};

struct MeshOptions {
  int rank;
  int size;
  std::string address;  // Numeric.
  Milliseconds connect_timeout;
  Milliseconds timeout;
};

// What the plug-in exports under the name kConnectSymbol. It passes on what the store throws.
using Connect = Mesh*(const MeshOptions& options, Store& store);
inline constexpr const char* kConnectSymbol = "foothill_connect_mesh";

}  // namespace foothill::collective
