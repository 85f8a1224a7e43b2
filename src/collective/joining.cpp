#include "collective/joining.h"

#include <algorithm>

#include "base/threads.h"
#include "collective/faults.h"
#include "collective/plugin.h"
#include "collective/ranks.h"
#include "collective/rendezvous/guest.h"
#include "collective/rendezvous/host.h"

namespace foothill::collective {
namespace {

using Joined = std::shared_ptr<Communicator>;

// What the first member of a subgroup sends the others.
struct Summons {
  Invitation invitation;
  uint32_t size = 0;
  std::array<uint32_t, kMaxRanks> members{};
  uint32_t unused = 0;
};

// Gloo's writes can raise SIGPIPE, and its thread inherits the signal mask of its maker.
template <class Work>
auto without_signals(Work work) {
  const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
  start_thread("foothill-join", [task] { (*task)(); });
  return task->get_future();
}

std::unique_ptr<Mesh> connect(const MeshOptions& options, Store& store) try {
  return std::unique_ptr<Mesh>(gloo_plugin()(options, store));
} catch (const Error&) {
  throw;
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& error) {
  fail(kGone, "all ranks arrived, but they cannot connect to each other ({})", error.what());
}

std::string passwords_key(int rank) { return "passwords of " + std::to_string(rank); }

// One for each rank to hear from this one.
std::vector<Secret> publish_passwords(Store& store, int rank, int size) {
  std::vector<Secret> passwords(size);
  std::ranges::generate(passwords, random_secret);
  store.set(passwords_key(rank),
            {reinterpret_cast<const char*>(passwords.data()), passwords.size() * sizeof(Secret)});
  return passwords;
}

// Gloo takes whoever reaches a port first for the rank, so each proves that it is in the
// rendezvous. This also keeps every rank there while another still reads from it.
void swap_passwords(Group& group, Store& store, std::span<Secret> own,
                    std::chrono::seconds timeout) {
  std::vector<Secret> expected(group.size());
  std::vector<Secret> heard(group.size());
  for (const int peer : group.peers()) {
    store.get(passwords_key(peer))
        .copy(reinterpret_cast<char*>(&expected[peer]), sizeof(Secret),
              group.rank() * sizeof(Secret));
  }
  Post post(group);
  for (const int peer : group.peers()) {
    post.receive(peer, channel(Purpose::kHeader), bytes_of(heard[peer]));
    post.send(peer, channel(Purpose::kHeader), bytes_of(own[peer]));
  }
  if (const std::vector<int> late = post.finish(timeout); !late.empty()) {
    fail(kLate, "{} arrived, but did not connect to all others within {} s", name_ranks(late),
         timeout.count());
  }
  for (const int peer : group.peers()) {
    if (are_equal(heard[peer], expected[peer])) continue;
    fail(kGone, "a program without the root info connected in the place of rank {}", peer);
  }
}

std::future<Joined> start_joining(const Invitation& invitation, int rank, int size, int device) {
  gloo_plugin();
  seat_rank(device);
  return without_signals([=, settings = read_network_settings()] {
    Guest guest(invitation, rank, size, settings);
    const MeshOptions options{rank, size, settings.interface.host(), settings.connect_timeout,
                              settings.timeout};
    std::vector<Secret> passwords = publish_passwords(guest, rank, size);
    const auto group =
        std::make_shared<Group>(rank, size, connect(options, guest), settings.timeout);
    swap_passwords(*group, guest, passwords, settings.connect_timeout);
    return std::make_shared<Communicator>(group, device, invitation.group);
  });
}

}  // namespace

Invitation invite() {
  gloo_plugin();
  return host_rendezvous(read_network_settings());
}

Joined join(const Invitation& invitation, int rank, int size, int device) {
  return start_joining(invitation, rank, size, device).get();
}

std::vector<Joined> join_all(std::span<const int32_t> devices) {
  for (const int device : devices) seat_rank(device);
  const Invitation invitation = invite();
  const auto size = static_cast<int>(devices.size());
  std::vector<std::future<Joined>> joining;
  joining.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    joining.push_back(start_joining(invitation, rank, size, devices[rank]));
  }
  std::vector<Joined> joined;
  joined.reserve(size);
  for (std::future<Joined>& rank : joining) joined.push_back(rank.get());
  return joined;
}

Joined join_subgroup(const Communicator& parent, std::span<const uint32_t> members, uint64_t id,
                     int rank) {
  Group& group = parent.group();
  group.require_usable();
  const std::chrono::seconds timeout = read_network_settings().connect_timeout;
  Summons own{.invitation = rank == 0 ? invite() : Invitation(),
              .size = static_cast<uint32_t>(members.size())};
  std::copy(members.begin(), members.end(), own.members.begin());
  Summons leaders = own;
  const auto pass_summons = [&] {
    Post post(group);
    const uint64_t meeting = channel(Purpose::kMeeting, id);
    if (rank != 0) post.receive(static_cast<int>(members[0]), meeting, bytes_of(leaders));
    for (size_t i = 1; rank == 0 && i < members.size(); ++i) {
      post.send(static_cast<int>(members[i]), meeting, bytes_of(own));
    }
    if (const std::vector<int> late = post.finish(timeout); !late.empty()) {
      fail(kLate,
           "{} did not ask for subgroup {} within {} s; see that every member does, or raise "
           "HCCL_CONNECT_TIMEOUT",
           name_ranks(late), id, timeout.count());
    }
    if (leaders.size != own.size || leaders.members != own.members) {
      fail(kMismatch, "rank {} gives other rankIds for subgroup {}", members[0], id);
    }
  };
  without_signals([&] { group.attempt("HcclCreateSubCommConfig", pass_summons); }).get();
  return join(leaders.invitation, rank, static_cast<int>(members.size()), parent.device());
}

}  // namespace foothill::collective
