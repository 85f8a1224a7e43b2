#include "collective/rendezvous/guest.h"

#include <fmt/format.h>
#include <poll.h>

#include <system_error>

#include "collective/faults.h"
#include "collective/ranks.h"

namespace foothill::collective {
namespace {

Socket reach(const Endpoint& host, Clock::time_point deadline) try {
  return Socket::connect_to(host, deadline);
} catch (const std::system_error& error) {
  fail(kGone,
       "the rendezvous at {} cannot be reached ({}); a root info serves one group, while its maker "
       "lives and for HCCL_CONNECT_TIMEOUT seconds{}",
       host.describe(), error.code().message(),
       host.is_loopback()
           ? ", and other hosts reach it only if its maker sets HCCL_SOCKET_IFNAME or HCCL_IF_IP"
           : "");
}

}  // namespace

Guest::Guest(const Invitation& invitation, int rank, int size, const NetworkSettings& settings)
    : size_(size),
      timeout_(settings.connect_timeout),
      deadline_(Clock::now() + timeout_),
      socket_(reach(invitation.host, deadline_)) {
  const Greeting greeting{invitation.secret, static_cast<uint32_t>(rank),
                          static_cast<uint32_t>(size), settings.interface.is_loopback()};
  write({reinterpret_cast<const char*>(&greeting), sizeof greeting});
  for (int other = 0; other < size; ++other) get(arrival_key(other));
  // The last to arrive must not find the others out of time.
  deadline_ = Clock::now() + timeout_;
}

void Guest::set(const std::string& key, const std::string& value) { write(encode({key, value})); }

std::string Guest::get(const std::string& key) {
  while (!records_.contains(key)) {
    if (!socket_.await(POLLIN, deadline_)) report_timeout();
    if (!socket_.read_into(inbox_) || inbox_.size() > 2 * kLongestRecord) report_closure();
    while (std::optional<Record> record = take_record(inbox_)) {
      if (record->key == kDisagreementKey) fail(kMismatch, "{}", record->value);
      if (record->key == kDepartureKey) {
        fail(kGone, "rank {} ended or gave up during the rendezvous{}", record->value,
             while_absent());
      }
      records_.insert({std::move(record->key), std::move(record->value)});
    }
  }
  return records_.at(key);
}

void Guest::write(std::string_view text) {
  while (!text.empty()) {
    if (!socket_.await(POLLOUT, deadline_)) report_timeout();
    const std::optional<size_t> written = socket_.write_some(text);
    if (!written) report_closure();
    text.remove_prefix(*written);
  }
}

void Guest::report_closure() const {
  if (records_.empty()) {
    fail(kGone,
         "the rendezvous did not admit this rank; pass all the bytes that HcclGetRootInfo gave, "
         "and use them for one group");
  }
  fail(kGone, "the process that made the root info ended during the rendezvous{}", while_absent());
}

void Guest::report_timeout() const {
  const std::vector<int> absent = absent_ranks();
  fail(kLate, "{} within {} s; see that every rank starts, or raise HCCL_CONNECT_TIMEOUT",
       records_.empty() ? "the rendezvous did not answer"
       : absent.empty() ? "the ranks arrived, but did not all give their addresses"
                        : name_ranks(absent) + " did not arrive",
       timeout_.count());
}

std::vector<int> Guest::absent_ranks() const {
  std::vector<int> absent;
  for (int rank = 0; rank < size_; ++rank) {
    if (!records_.contains(arrival_key(rank))) absent.push_back(rank);
  }
  return absent;
}

std::string Guest::while_absent() const {
  const std::vector<int> absent = absent_ranks();
  return absent.empty() ? "" : fmt::format(", where {} did not arrive", name_ranks(absent));
}

}  // namespace foothill::collective
