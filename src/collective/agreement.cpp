#include "collective/agreement.h"

#include <fmt/format.h>

#include <algorithm>

#include "collective/faults.h"
#include "collective/ranks.h"

namespace foothill::collective {
namespace {

constexpr size_t kTestimonyBytes = 8192;
// The other rank may be held up by a third, and the mismatch is worth reporting without it.
constexpr std::chrono::seconds kPatienceForTestimony{30};

std::string sentence(const Dissent& side) {
  return fmt::format("rank {} calls {}({})", side.rank, side.header.call.function(),
                     side.arguments);
}

std::string action(const Dissent& side) {
  return fmt::format("({}) is rank {}'s call", side.arguments, side.rank);
}

// Returns that of the first of the others.
std::string swap_testimonies(Group& group, std::span<const Dissent> others, Witness& witness) try {
  std::string own = witness.testimony(kTestimonyBytes);
  own.resize(kTestimonyBytes);
  std::vector<std::string> theirs(others.size(), std::string(kTestimonyBytes, '\0'));
  Post post(group);
  for (size_t i = 0; i < others.size(); ++i) {
    const auto& [rank, header, arguments] = others[i];
    if (header.has_witness == 0) continue;
    post.receive(rank, channel(Purpose::kTestimony), std::as_writable_bytes(std::span(theirs[i])));
    post.send(rank, channel(Purpose::kTestimony), std::as_writable_bytes(std::span(own)));
  }
  post.finish(std::min(group.timeout(), kPatienceForTestimony));
  return theirs.front().substr(0, theirs.front().find('\0'));
} catch (const Error&) {
  return "";
}

// Every rank learns all counts, so that all of them fail alike.
void agree_on_counts(Group& group, const std::vector<Header>& headers,
                     std::span<const int64_t> counts, const std::string& occasion,
                     Witness* witness) {
  const size_t size = group.size();
  std::vector<int64_t> table(size * counts.size());
  std::copy(counts.begin(), counts.end(), &table[group.rank() * counts.size()]);
  group.move_data([&](Mesh& mesh) { mesh.all_gather(std::as_writable_bytes(std::span(table))); });
  for (int from = 0; from < group.size(); ++from) {
    for (int to = 0; to < group.size(); ++to) {
      const int64_t sent = table[from * counts.size() + to];
      const int64_t expected = table[to * counts.size() + size + from];
      if (sent == expected) continue;
      const char* type = name(headers[from].call.dtype);
      const Dissent sender{from, headers[from], fmt::format("{} {} to rank {}", sent, type, to)};
      const Dissent receiver{to, headers[to],
                             fmt::format("{} {} from rank {}", expected, type, from)};
      if (group.rank() == from) report_mismatch(group, sender, {&receiver, 1}, occasion, witness);
      if (group.rank() == to) report_mismatch(group, receiver, {&sender, 1}, occasion, witness);
      fail(kMismatch, "{}, {}, but {}", occasion, sentence(sender), sentence(receiver));
    }
  }
}

}  // namespace

void report_mismatch(Group& group, const Dissent& own, std::span<const Dissent> others,
                     const std::string& occasion, Witness* witness) {
  const Dissent& other = others.front();
  const std::string message =
      fmt::format("{}, {}, but {}", occasion, sentence(own), sentence(other));
  if (witness != nullptr) {
    witness->report_mismatch(message, action(own), {other.header.call.function(), action(other)},
                             swap_testimonies(group, others, *witness));
  }
  fail(kMismatch, "{}", message);
}

void require_sense(const Header& header, int rank) {
  if (header.call.makes_sense()) return;
  fail(kMismatch, "rank {} makes a call that this Foothill does not know; use one version", rank);
}

void agree(Group& group, const Call& call, std::span<const int64_t> counts, uint64_t number,
           Witness* witness) {
  std::vector<Header> headers(group.size());
  Header& own = headers[group.rank()] = {call, witness != nullptr};
  const std::vector<int> peers = group.peers();
  Post post(group);
  for (const int peer : peers) {
    post.receive(peer, channel(Purpose::kHeader), bytes_of(headers[peer]));
    post.send(peer, channel(Purpose::kHeader), bytes_of(own));
  }
  if (const std::vector<int> late = post.finish(group.timeout()); !late.empty()) {
    fail(kLate,
         "{} did not reach collective {}, {}, within {} s; see that every rank makes the call, or "
         "raise HCCL_EXEC_TIMEOUT",
         name_ranks(late), number, call.describe(), group.timeout().count());
  }
  std::vector<Dissent> dissents;
  for (const int peer : peers) {
    require_sense(headers[peer], peer);
    if (headers[peer].call != call) dissents.push_back({peer, headers[peer]});
  }
  if (dissents.empty() && counts.empty()) return;
  const std::string occasion = fmt::format("as collective {}", number);
  if (!dissents.empty()) report_mismatch(group, {group.rank(), own}, dissents, occasion, witness);
  agree_on_counts(group, headers, counts, occasion, witness);
}

}  // namespace foothill::collective
