#include "collective/messages.h"

#include <fmt/format.h>

#include <cstring>
#include <set>

#include "collective/agreement.h"
#include "collective/faults.h"
#include "collective/ranks.h"

namespace foothill::collective {
namespace {

// Positions of a send and of its receive.
using Pairs = std::vector<std::pair<size_t, size_t>>;

bool match(const Call& a, const Call& b) { return a.count == b.count && a.dtype == b.dtype; }

std::string arguments_of(const Call& call, int peer) {
  return fmt::format("{} {} rank {}", call.arguments(), call.kind == Kind::kSend ? "to" : "from",
                     peer);
}

Pairs pair_own(const std::vector<Message>& messages, int rank) {
  std::vector<size_t> sends;
  std::vector<size_t> receives;
  for (size_t i = 0; i < messages.size(); ++i) {
    if (messages[i].peer == rank) (messages[i].sends() ? sends : receives).push_back(i);
  }
  Pairs pairs;
  for (size_t i = 0; i < std::max(sends.size(), receives.size()); ++i) {
    if (i >= std::min(sends.size(), receives.size()) ||
        !match(messages[sends[i]].call, messages[receives[i]].call)) {
      fail(ACL_ERROR_INVALID_PARAM,
           "rank {} names itself as the other side; it can do so only in a batch that has both the "
           "send and a receive of that count and type",
           rank);
    }
    pairs.emplace_back(sends[i], receives[i]);
  }
  return pairs;
}

// Data can then be offered before the headers are compared, and meets only a buffer of its size.
// Waiting for them first would deadlock with a rank that makes the same calls one by one.
uint64_t data_channel(const Call& call) { return channel(Purpose::kData, call.bytes()); }

void finish_in_time(Post& post, const Group& group, const char* what) {
  const std::vector<int> late = post.finish(group.timeout());
  if (late.empty()) return;
  fail(kLate,
       "{} did not {} within {} s; see that each send has its receive and that two ranks do not "
       "both send first, or raise HCCL_EXEC_TIMEOUT",
       name_ranks(late), what, group.timeout().count());
}

void pass(Group& group, const std::vector<Message>& messages, Buffers buffers, Witness* witness) {
  std::vector<Header> own(messages.size());
  std::vector<Header> theirs(messages.size());
  Post headers(group);
  Post data(group);
  for (size_t i = 0; i < messages.size(); ++i) {
    const Message& message = messages[i];
    own[i] = theirs[i] = {message.call, witness != nullptr};
    if (message.peer == group.rank()) continue;
    const auto [says, hears] = message.sends() ? std::pair(Purpose::kOffer, Purpose::kRequest)
                                               : std::pair(Purpose::kRequest, Purpose::kOffer);
    headers.receive(message.peer, channel(hears), bytes_of(theirs[i]));
    headers.send(message.peer, channel(says), bytes_of(own[i]));
    (data.*(message.sends() ? &Post::send : &Post::receive))(
        message.peer, data_channel(message.call), buffers[i]);
  }
  finish_in_time(headers, group, "make the matching call");
  for (size_t i = 0; i < messages.size(); ++i) {
    const int peer = messages[i].peer;
    require_sense(theirs[i], peer);
    if (match(own[i].call, theirs[i].call)) continue;
    const Dissent other{peer, theirs[i], arguments_of(theirs[i].call, group.rank())};
    report_mismatch(group, {group.rank(), own[i], arguments_of(own[i].call, peer)}, {&other, 1},
                    "for one message", witness);
  }
  finish_in_time(data, group, "finish a message");
}

}  // namespace

Job messages_job(const char* function, std::vector<Message> messages, int rank) {
  work::Exchange exchange{function, "", {}, false};
  std::set<Lane> lanes;
  for (const Message& message : messages) {
    if (!exchange.description.empty()) exchange.description += "; ";
    exchange.description += arguments_of(message.call, message.peer);
    exchange.buffers.push_back(
        {message.name, message.data, {0, message.call.bytes()}, !message.sends()});
    lanes.insert(message.lane());
  }
  Pairs pairs = pair_own(messages, rank);
  return {std::move(exchange),
          {lanes.begin(), lanes.end()},
          [messages = std::move(messages), pairs = std::move(pairs)](
              Group& group, Buffers buffers, uint64_t /*number*/, Witness* witness) {
            pass(group, messages, buffers, witness);
            for (const auto& [from, to] : pairs) {
              if (buffers[to].empty()) continue;
              std::memmove(buffers[to].data(), buffers[from].data(), buffers[to].size());
            }
          }};
}

}  // namespace foothill::collective
