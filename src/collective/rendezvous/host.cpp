#include "collective/rendezvous/host.h"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <vector>

#include "base/threads.h"
#include "collective/faults.h"
#include "collective/ranks.h"

namespace foothill::collective {
namespace {

// Beyond this many who have not shown the secret, the oldest is dropped.
constexpr size_t kMaxStrangers = kMaxRanks;

class Host {
 public:
  Host(Socket listener, const Secret& secret, Clock::time_point expiry)
      : listener_(std::move(listener)), secret_(secret), expiry_(expiry) {}

  void serve() {
    while (true) {
      const bool has_guests = std::any_of(visitors_.begin(), visitors_.end(), is_guest);
      if (!has_guests && (!arrivals_.empty() || Clock::now() >= expiry_)) return;
      std::vector<pollfd> requests{{listener_.descriptor(), POLLIN, 0}};
      for (const Visitor& visitor : visitors_) {
        const short events = unsent(visitor).empty() ? POLLIN : POLLIN | POLLOUT;
        requests.push_back({visitor.socket.descriptor(), events, 0});
      }
      poll(requests.data(), requests.size(), has_guests ? -1 : milliseconds_until(expiry_));
      auto request = requests.begin();
      for (auto visitor = visitors_.begin(); visitor != visitors_.end();) {
        const bool stays = (++request)->revents == 0 || attend(*visitor);
        if (!stays && visitor->rank) publish({kDepartureKey, std::to_string(*visitor->rank)});
        visitor = stays ? std::next(visitor) : visitors_.erase(visitor);
      }
      if (requests.front().revents != 0) let_in();
    }
  }

 private:
  struct Visitor {
    Socket socket;
    std::optional<uint32_t> rank = {};
    std::string inbox = {};
    // What it is sent: nothing until it has shown the secret.
    const std::string* feed = nullptr;
    size_t sent = 0;
  };

  static bool is_guest(const Visitor& visitor) { return visitor.feed != nullptr; }

  static std::string_view unsent(const Visitor& visitor) {
    return is_guest(visitor) ? std::string_view(*visitor.feed).substr(visitor.sent) : "";
  }

  void let_in() {
    std::optional<Socket> socket = listener_.accept();
    if (!socket) return;
    const size_t guests = std::count_if(visitors_.begin(), visitors_.end(), is_guest);
    if (visitors_.size() - guests == kMaxStrangers) {
      visitors_.erase(std::find_if_not(visitors_.begin(), visitors_.end(), is_guest));
    }
    visitors_.push_back({std::move(*socket)});
  }

  // Returns whether the visitor stays.
  bool attend(Visitor& visitor) {
    if (!visitor.socket.read_into(visitor.inbox)) return false;
    if (!is_guest(visitor)) {
      Greeting greeting{};
      if (visitor.inbox.size() < sizeof greeting) return true;
      std::memcpy(&greeting, visitor.inbox.data(), sizeof greeting);
      if (!are_equal(greeting.secret, secret_)) return false;
      visitor.inbox.erase(0, sizeof greeting);
      admit(visitor, greeting);
    }
    while (const std::optional<Record> record = take_record(visitor.inbox)) publish(*record);
    const std::optional<size_t> written = visitor.socket.write_some(unsent(visitor));
    visitor.sent += written.value_or(0);
    return written && visitor.inbox.size() <= kLongestRecord;
  }

  void admit(Visitor& visitor, const Greeting& greeting) {
    if (const std::string objection = objection_to(greeting); !objection.empty()) {
      // Only this, or it might take another's place in the group.
      refusals_ += encode({kDisagreementKey, objection});
      visitor.feed = &refusals_;
      return publish({kDisagreementKey, objection});
    }
    arrivals_.emplace(greeting.rank, greeting);
    visitor.rank = greeting.rank;
    visitor.feed = &log_;
    publish({arrival_key(greeting.rank), ""});
  }

  std::string objection_to(const Greeting& greeting) const {
    if (arrivals_.empty()) return "";
    const Greeting& other = arrivals_.begin()->second;
    if (greeting.size != other.size) {
      return fmt::format("rank {} says that the group has {} ranks, and rank {} says {}",
                         other.rank, other.size, greeting.rank, greeting.size);
    }
    if (arrivals_.contains(greeting.rank)) {
      return fmt::format("two callers say that they are rank {}", greeting.rank);
    }
    if (greeting.is_on_loopback == other.is_on_loopback) return "";
    const auto [inside, outside] = greeting.is_on_loopback != 0
                                       ? std::pair(greeting.rank, other.rank)
                                       : std::pair(other.rank, greeting.rank);
    return fmt::format(
        "rank {} listens on loopback, and rank {} on a network; set HCCL_SOCKET_IFNAME or "
        "HCCL_IF_IP on every rank",
        inside, outside);
  }

  void publish(const Record& record) { log_ += encode(record); }

  Socket listener_;
  Secret secret_;
  Clock::time_point expiry_;
  std::list<Visitor> visitors_;  // The oldest first.
  std::map<uint32_t, Greeting> arrivals_;
  std::string log_;
  std::string refusals_;
};

}  // namespace

Invitation host_rendezvous(const NetworkSettings& settings) {
  Socket listener = Socket::listen_on(settings.interface);
  Invitation invitation{.secret = random_secret(), .host = listener.endpoint()};
  std::memcpy(&invitation.group, random_secret().data(), sizeof invitation.group);
  const auto host = std::make_shared<Host>(std::move(listener), invitation.secret,
                                           Clock::now() + settings.connect_timeout);
  start_thread("foothill-meet", [host] {
    try {
      host->serve();
    } catch (const std::exception&) {
      return;  // Memory or descriptors ran out. The guests see their connections close.
    }
  });
  return invitation;
}

}  // namespace foothill::collective
