#pragma once

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/deadline.h"
#include "base/error.h"
#include "base/function_ref.h"
#include "collective/mesh.h"

namespace foothill::collective {

// What a message is for. Its detail keeps it apart from others of that purpose.
enum class Purpose : uint8_t { kHeader, kOffer, kRequest, kData, kTestimony, kMeeting };

inline constexpr unsigned kDetailBits = 53;

constexpr uint64_t channel(Purpose purpose, uint64_t detail = 0) {
  return (static_cast<uint64_t>(purpose) << kDetailBits) | (detail % (uint64_t{1} << kDetailBits));
}

// One rank's connections to its group. The first failure closes them for good, which tells the
// rest.
class Group {
 public:
  Group(int rank, int size, std::unique_ptr<Mesh> mesh, std::chrono::seconds timeout);
  ~Group();
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  std::vector<int> peers() const;
  Mesh& mesh() const { return *mesh_; }
  std::chrono::seconds timeout() const { return timeout_; }

  // Does a piece of the group's work. Whatever that throws becomes the group's failure.
  void attempt(const char* function, FunctionRef<void()> work);
  // Runs an algorithm of the mesh, and says why if it fails.
  void move_data(FunctionRef<void(Mesh&)> algorithm);
  // For a connection that has closed.
  [[noreturn]] void report_loss();

  std::optional<Error> failure() const;
  // Throws after a failure, and in the child of a fork.
  void require_usable() const;

 private:
  // Null if the work succeeds.
  std::optional<Error> failure_of(const char* function, FunctionRef<void()> work) const;

  const int rank_;
  const int size_;
  std::unique_ptr<Mesh> mesh_;
  const std::chrono::seconds timeout_;
  const pid_t owner_ = getpid();
  const Error no_memory_{ACL_ERROR_RT_MEMORY_ALLOCATION, "a collective ran out of host memory"};

  std::mutex mutex_;
  std::condition_variable settled_;
  int attempts_ = 0;  // Those under way.
  std::optional<Error> failure_;
  // Once set, failure_ no longer changes.
  std::atomic<bool> has_failed_{false};
};

// Messages that are on their way together.
class Post {
 public:
  explicit Post(Group& group) : group_(group) {}
  ~Post();
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;

  void send(int peer, uint64_t channel, Bytes data);
  void receive(int peer, uint64_t channel, Bytes data);

  // Returns the ranks that were not done in time. Throws if one has gone.
  std::vector<int> finish(std::chrono::seconds timeout);

 private:
  struct Message {
    int peer;
    std::unique_ptr<Delivery> delivery;
  };

  Group& group_;
  std::vector<Message> incoming_;
  std::vector<Message> outgoing_;
};

template <class T>
Bytes bytes_of(T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return std::as_writable_bytes(std::span(&value, 1));
}

}  // namespace foothill::collective
