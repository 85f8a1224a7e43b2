#include "collective/group.h"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "base/fork.h"
#include "collective/faults.h"
#include "collective/ranks.h"

namespace foothill::collective {
namespace {

void sever_if_possible(Mesh& mesh) try { mesh.sever(); } catch (const std::bad_alloc&) {
  return;  // The other ranks run out of time instead.
}

}  // namespace

Group::Group(int rank, int size, std::unique_ptr<Mesh> mesh, std::chrono::seconds timeout)
    : rank_(rank), size_(size), mesh_(std::move(mesh)), timeout_(timeout) {
  enrol_for_fork(mesh_.get(),
                 {.try_lock = [](void*) { return true; },
                  .unlock = [](void*) {},
                  .prepare_to_fork = [](void*) {},
                  .restart_in_child = [](void* own) { static_cast<Mesh*>(own)->disown(); }});
}

// Gloo's thread does not exist in the child of a fork, and the connections are the parent's.
Group::~Group() {
  withdraw_from_fork(mesh_.get());
  if (getpid() != owner_) std::ignore = mesh_.release();
}

std::vector<int> Group::peers() const {
  std::vector<int> others;
  for (int other = 0; other < size_; ++other) {
    if (other != rank_) others.push_back(other);
  }
  return others;
}

std::optional<Error> Group::failure_of(const char* function, FunctionRef<void()> work) const {
  const auto error = [&](aclError status, const char* cause) {
    try {
      return Error(status, fmt::format("{} on rank {}: {}", function, rank_, cause));
    } catch (const std::bad_alloc&) {
      return no_memory_;
    }
  };
  try {
    work();
    return std::nullopt;
  } catch (const Error& thrown) {
    return error(thrown.status(), thrown.what());
  } catch (const std::bad_alloc&) {
    return no_memory_;
  } catch (const std::exception& thrown) {
    return error(ACL_ERROR_RT_INTERNAL_ERROR, thrown.what());
  }
}

// One stream's failure closes the connections under the others, so all are heard, and a closed
// connection is the cause only if none has another.
void Group::attempt(const char* function, FunctionRef<void()> work) {
  std::unique_lock lock(mutex_);
  if (!failure_) {
    ++attempts_;
    lock.unlock();
    const std::optional<Error> own = failure_of(function, work);
    if (own) sever_if_possible(*mesh_);
    lock.lock();
    if (own && (!failure_ || (failure_->status() == kGone && own->status() != kGone))) {
      failure_ = own;
    }
    if (--attempts_ == 0 && failure_) {
      has_failed_ = true;
      settled_.notify_all();
    }
    if (!own) return;
  }
  settled_.wait(lock, [&] { return has_failed_.load(); });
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
  if (!incoming_.empty() || !outgoing_.empty()) sever_if_possible(group_.mesh());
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
