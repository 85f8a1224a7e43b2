#include "cli/ops/mending.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <deque>
#include <map>
#include <string>

namespace foothill::cli {
namespace {

using Kind = Parameter::Kind;
using Departure = PlainCall::Departure;
using Sizes = std::vector<int64_t>;

constexpr size_t kHighestRank = 5;

// A call that breaks the same rule as this many before it is no progress.
constexpr int kCallsForEachRule = 4;

bool is_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

// The message without the values that it quotes.
std::string rule_of(std::string message) {
  for (size_t dtype = kDTypeSizes.size(); dtype-- > 0;) {
    const std::string word = std::string(" ") + name(static_cast<DType>(dtype));
    for (size_t at = 0; (at = message.find(word, at)) != std::string::npos;) {
      message.erase(at, word.size());
    }
  }
  std::string rule;
  for (size_t i = 0; i < message.size(); ++i) {
    const bool is_in_word = i > 0 && std::isalpha(static_cast<unsigned char>(message[i - 1])) != 0;
    if (std::isalpha(static_cast<unsigned char>(message[i])) != 0 || is_in_word) rule += message[i];
  }
  return rule;
}

std::vector<Departure> changes_of(const Departure& old, Kind kind, size_t rank,
                                  const std::string& message) {
  std::vector<Departure> changes;
  const auto change = [&]() -> Departure& {
    changes.push_back(old);
    changes.back().is_given = true;
    return changes.back();
  };
  if (!old.is_given) change();
  if (kind == Kind::kTensorList) change().members = 2;
  if (kind == Kind::kTensor || kind == Kind::kTensorList) {
    for (const Sizes& shape : shapes_in(message)) change().sizes = shape;
    for (size_t own = 0; own <= kHighestRank; ++own) change().sizes = Sizes(own, 1);
    for (size_t d = 0; d < old.sizes.value_or(Sizes(rank)).size(); ++d) {
      Sizes& sizes = change().sizes.emplace(old.sizes.value_or(Sizes(rank, 1)));
      sizes[d] = std::min<int64_t>(2 * sizes[d], 64);
    }
    for (const int64_t length : {3, 16}) change().sizes = Sizes{length};
  }
  if (kind == Kind::kIntArray || kind == Kind::kBoolArray) {
    for (size_t length = 0; length <= 6; ++length) {
      for (const int64_t value : {0, 1}) change().sizes = Sizes(length, value);
    }
  }
  if (kind == Kind::kNumber || kind == Kind::kScalar) {
    for (const int number : {0, 1, 2}) change().number = number;
  }
  if (kind == Kind::kText) {
    for (const char* text : {"BNSD", "none"}) change().text = text;
  }
  if (Parameter{"", kind}.has_dtype()) {
    for (const DType dtype : {DType::kI64, DType::kI32, DType::kBool, DType::kI8, DType::kU8,
                              DType::kF32, DType::kC64}) {
      change().dtype = dtype;
    }
  }
  return changes;
}

class Search {
 public:
  explicit Search(const Operator& op) : op_(op) {}

  // Whether the call is accepted. If not, it is kept for mending.
  bool offer(const PlainCall& call) {
    std::optional<std::string> message = call.refusal(op_, [](aclOpExecutor* /*executor*/) {});
    if (!message) return true;
    if (++calls_by_rule_[rule_of(*message)] <= kCallsForEachRule) {
      refused_.emplace_back(call, std::move(*message));
    }
    return false;
  }

  std::optional<PlainCall> mend(std::optional<size_t> fixed = std::nullopt) {
    for (; !refused_.empty(); refused_.pop_front()) {
      const auto& [call, message] = refused_.front();
      for (size_t p = 0; p < op_.parameters.size(); ++p) {
        if (p == fixed || !mentions(message, op_.parameters[p])) continue;
        PlainCall changed = call;
        for (const Departure& departure :
             changes_of(call.departures[p], op_.parameters[p].kind, call.rank, message)) {
          changed.departures[p] = departure;
          if (offer(changed)) return changed;
        }
      }
    }
    return std::nullopt;
  }

 private:
  const Operator& op_;
  std::map<std::string, int> calls_by_rule_;
  std::deque<std::pair<PlainCall, std::string>> refused_;
};

}  // namespace

std::vector<Sizes> shapes_in(const std::string& message) {
  std::vector<Sizes> shapes;
  for (size_t at = 0; (at = message.find('[', at)) != std::string::npos; ++at) {
    Sizes shape;
    char* end = const_cast<char*>(&message[at]);
    while ((*end == '[' || *end == ',') && end[1] != ']') {
      shape.push_back(std::strtoll(end + 1, &end, 10));
    }
    if (*end == ']' && std::ranges::all_of(shape, [](int64_t size) { return size >= 0; })) {
      shapes.push_back(shape);
    }
  }
  return shapes;
}

bool mentions(std::string_view message, const Parameter& parameter) {
  const std::string_view name = parameter.name;
  for (size_t at = 1; (at = message.find(name, at)) != std::string_view::npos; ++at) {
    const size_t end = at + name.size();
    if (!is_letter(message[at - 1]) && (end == message.size() || !is_letter(message[end]))) {
      return true;
    }
  }
  return false;
}

std::optional<PlainCall> mended(const Operator& op, const PlainCall& call,
                                std::optional<size_t> fixed) {
  Search search(op);
  return search.offer(call) ? call : search.mend(fixed);
}

std::optional<PlainCall> find_accepted_call(const Operator& op) {
  for (const bool mends : {false, true}) {
    for (const DType dtype : {DType::kF32, DType::kF16, DType::kI32}) {
      for (size_t rank = 1; rank <= kHighestRank; ++rank) {
        PlainCall call{dtype, rank, std::vector<Departure>(op.parameters.size())};
        Search search(op);
        if (search.offer(call)) return call;
        if (!mends) continue;
        if (auto accepted = search.mend()) return accepted;
      }
    }
  }
  return std::nullopt;
}

}  // namespace foothill::cli
