// What the runtime needs of a back end. The runtime checks every argument before it gets here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/deadline.h"
#include "base/error.h"
#include "base/settings.h"
#include "plan/plan.h"

namespace foothill {

struct Recording;
class VirtualMemory;

// A copy of `rows` runs of `width` bytes.
struct Transfer {
  std::byte* target;
  int64_t target_pitch;
  const std::byte* source;
  int64_t source_pitch;
  int64_t width;
  int64_t rows;

  int64_t bytes() const { return rows * width; }
  bool overlaps() const {
    return target < source + (rows - 1) * source_pitch + width &&
           source < target + (rows - 1) * target_pitch + width;
  }

  // The two halves of this copy, by way of a buffer of bytes().
  Transfer packing_into(std::byte* buffer) const {
    return {buffer, width, source, source_pitch, width, rows};
  }
  Transfer unpacking_from(const std::byte* buffer) const {
    return {target, target_pitch, buffer, width, width, rows};
  }
};

struct Fill {
  std::byte* target;
  int64_t size;
  uint8_t value;
};

// A point in a queue's work.
class Fence {
 public:
  virtual ~Fence() = default;

  virtual bool reached() const = 0;
  // Returns whether the point was reached in time.
  virtual bool wait(const Deadline& deadline) = 0;
  // When the point was reached, which it must have been.
  virtual Clock::time_point time() const = 0;
};

// Runs work in order, apart from the caller. Work outlives the queue that it was given to.
class Queue {
 public:
  virtual ~Queue() = default;

  // Throws unless this queue's kernels can use the memory of the argument `name`.
  virtual void require_reachable(const char* name, const std::byte* address) = 0;
  // The plan is free of aliasing at these addresses. It is copied if it has to wait.
  virtual void launch(const Plan& plan, const Addresses& arguments) = 0;
  // A `transient` source is read before this returns.
  virtual void copy(const Transfer& transfer, bool transient) = 0;
  virtual void fill(const Fill& fill) = 0;
  // As if each item were queued in turn, which is what happens unless a queue knows better.
  virtual void replay(const std::shared_ptr<const Recording>& recording);
  // Never runs the function on the caller's thread.
  virtual void call(std::function<void()> function) = 0;
  virtual std::shared_ptr<Fence> record() = 0;
  virtual void wait_for(std::shared_ptr<Fence> fence) = 0;

  virtual bool idle() = 0;
  // Returns whether all that was queued before the call finished in time.
  virtual bool drain(const Deadline& deadline) = 0;
  // The first fault since the last call.
  virtual std::optional<Error> take_fault() = 0;
};

struct Allocation {
  static constexpr int kHost = -1;

  std::byte* data;
  int64_t size;
  int device;  // Or kHost, for pinned memory.
};

// The part of a file in memory that processes share as device memory.
struct SharedPages {
  int descriptor;
  int64_t offset;  // A multiple of the page size.
  int64_t size;
  bool is_new;  // Then it has yet to get the memory's contents.
};

inline constexpr int64_t kAllocationAlignment = 512;

class Backend {
 public:
  virtual ~Backend() = default;

  // Everywhere else, a device is a position among the visible ones.
  virtual const DeviceList& devices() = 0;
  virtual bool can_access_peer(int device, int peer) = 0;
  // For people: what does the device's work, such as "CPU (avx2)".
  virtual std::string describe(int device) = 0;

  virtual std::unique_ptr<Queue> make_queue(int device) = 0;

  // The size of a device's memory, or of the host's.
  virtual int64_t capacity(int device) = 0;
  // How much of a device's memory is free, as far as the back end knows.
  virtual int64_t available(int device) = 0;
  // Null if the request cannot be met.
  virtual std::byte* allocate(int64_t size, int device) = 0;
  // Gives up what it can of the memory but keeps the addresses. Returns the bytes still held.
  virtual int64_t retire(const Allocation& allocation) = 0;
  virtual void release(const Allocation& allocation) = 0;
  // Null if the back end has none.
  virtual VirtualMemory* virtual_memory() { return nullptr; }
  // Where the host's own code can use this memory. Null if it has to be copied.
  virtual std::byte* host_address(std::byte* /*address*/) { return nullptr; }
  // Makes an allocation, which nothing is using, a view of the pages. Throws if it cannot be.
  virtual void share(const Allocation& allocation, const SharedPages& pages) = 0;
  // Lets kernels reach memory of the program's own, until it is unpinned.
  virtual void pin(std::byte* /*start*/, int64_t /*size*/) {}
  virtual void unpin(std::byte* /*start*/) {}

  // These two act at once.
  virtual void copy(const Transfer& transfer) = 0;
  virtual void fill(const Fill& fill) = 0;
};

// What a plug-in exports under the name kOpenBackendSymbol. Its back end is never destroyed, and
// may leave work to the host's. Throws if the machine cannot run it.
using OpenBackend = Backend*(const Settings& settings, Backend& host);
inline constexpr const char* kOpenBackendSymbol = "foothill_open_backend";

}  // namespace foothill
