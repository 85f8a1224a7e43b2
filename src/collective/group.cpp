#include "collective/group.h"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "collective/faults.h"
#include "collective/ranks.h"

namespace foothill::collective {

// Gloo's thread does not exist in the child of a fork, and the connections are the parent's.
Group::~Group() {
  if (getpid() != owner_) std::ignore = mesh_.release();
}

std::vector<int> Group::peers() const {
  std::vector<int> others;
  for (int other = 0; other < size_; ++other) {
    if (other != rank_) others.push_back(other);
  }
  return others;
}

void Group::attempt(const char* function, FunctionRef<void()> work) {
  const auto give_up = [&](aclError status, const char* cause) {
    std::call_once(failing_, [&] {
      failure_.emplace(status, fmt::format("{} on rank {}: {}", function, rank_, cause));
      has_failed_ = true;
    });
    mesh_->sever();
  };
  try {
    if (!has_failed_) return work();
  } catch (const Error& error) {
    give_up(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    give_up(ACL_ERROR_RT_MEMORY_ALLOCATION, "the host is out of memory");
  } catch (const std::exception& error) {
    give_up(ACL_ERROR_RT_INTERNAL_ERROR, error.what());
  }
  throw Error(failure_.value());
}

void Group::move_data(FunctionRef<void(Mesh&)> algorithm) {
  const Clock::time_point began = Clock::now();
  try {
    algorithm(*mesh_);
  } catch (const std::runtime_error&) {
    if (Clock::now() - began < timeout_) report_loss();
    fail(
        kLate,
        "the data stopped coming for {} s, so a rank has died or hangs; HCCL_EXEC_TIMEOUT sets how "
        "long to wait",
        timeout_.count());
  }
}

void Group::report_loss() {
  const std::vector<int> closed = mesh_->sever();
  fail(kGone,
       "the connection to {} has closed; a rank's does when it ends, is killed, destroys its "
       "communicator or meets a failure of its own",
       closed.empty() ? "a rank" : name_ranks(closed));
}

std::optional<Error> Group::failure() const { return has_failed_ ? failure_ : std::nullopt; }

void Group::require_usable() const {
  if (getpid() != owner_) {
    fail(ACL_ERROR_INVALID_PARAM, "comm was made before a fork; make a new one in the child");
  }
  if (const std::optional<Error> earlier = failure()) {
    fail(earlier->status(), "comm is of no more use, after {}", earlier->what());
  }
}

Post::~Post() {
  if (incoming_.empty() && outgoing_.empty()) return;
  try {
    group_.mesh().sever();
  } catch (const std::bad_alloc&) {
    return;
  }
}

void Post::send(int peer, uint64_t channel, Bytes data) {
  outgoing_.push_back({peer, group_.mesh().send(peer, channel, data)});
}

void Post::receive(int peer, uint64_t channel, Bytes data) {
  incoming_.push_back({peer, group_.mesh().receive(peer, channel, data)});
}

std::vector<int> Post::finish(std::chrono::seconds timeout) {
  const Clock::time_point deadline = Clock::now() + timeout;
  std::set<int> late;
  // Gloo does not always tell a sender that its connection has closed.
  for (const std::vector<Message>* messages : {&incoming_, &outgoing_}) {
    for (const auto& [peer, delivery] : *messages) {
      const auto left = std::chrono::ceil<Milliseconds>(deadline - Clock::now());
      if (delivery->wait(std::max(left, Milliseconds(0)))) continue;
      if (Clock::now() < deadline) group_.report_loss();
      late.insert(peer);
    }
  }
  incoming_.clear();
  outgoing_.clear();
  return {late.begin(), late.end()};
}

}  // namespace foothill::collective
