#include "cli/ops/probe.h"

#include <array>
#include <optional>
#include <set>

#include "descriptors/tables.h"
#include "plan/support.h"

namespace foothill::cli {
namespace {

using Kind = Parameter::Kind;

constexpr size_t kDTypeCount = kDTypeSizes.size();
constexpr size_t kHighestRank = 5;
constexpr int kMostDepartures = 4;

// Every size is 1, and there is no data, which phase 1 never touches.
aclTensor* plain_tensor(DType dtype, size_t rank) {
  static std::array<std::array<aclTensor*, kHighestRank + 1>, kDTypeCount> made{};
  aclTensor*& tensor = made[ordinal(dtype)][rank];
  if (tensor == nullptr) {
    const Dims shape(rank, 1);
    tensor = aclCreateTensor(shape.data(), rank, to_acl(dtype), nullptr, 0, ACL_FORMAT_ND,
                             shape.data(), rank, nullptr);
  }
  return tensor;
}

// The value is 1. Null for a dtype that no scalar can have.
aclScalar* plain_scalar(DType dtype) {
  static std::array<aclScalar*, kDTypeCount> made{};
  aclScalar*& scalar = made[ordinal(dtype)];
  if (scalar == nullptr && kElementTypes.contains(dtype)) {
    scalar =
        aclCreateScalar(const_cast<std::byte*>(Scalar::of(1.0).to(dtype).data()), to_acl(dtype));
  }
  return scalar;
}

// In the plainest call, tensors and scalars share one dtype and numbers are 0. Most operators need
// a few departures from that: an index of int64, a mask of bool, or a number that is 1.
struct Call {
  struct Choice {
    std::optional<DType> own_dtype;
    int number = 0;
  };

  DType shared_dtype;
  size_t rank;
  std::vector<Choice> choices;

  DType dtype(size_t parameter) const {
    return choices[parameter].own_dtype.value_or(shared_dtype);
  }
};

// Trying every mix of dtypes would take seconds for each operator. This finds one accepted call,
// tries it with each shared dtype, and from each that is accepted changes one argument at a time.
class Prober {
 public:
  explicit Prober(const Operator& op) : op_(op), accepted_(op.parameters.size()) {}

  Abilities explore() {
    if (std::optional<Call> first = plainest_accepted_call()) {
      std::vector<Call> anchors;
      for (size_t dtype = 0; dtype < kDTypeCount; ++dtype) {
        first->shared_dtype = static_cast<DType>(dtype);
        if (accepts(*first)) anchors.push_back(*first);
      }
      for (const Call& anchor : anchors) vary_each_argument(anchor);
    }
    for (const std::set<DType>& dtypes : accepted_) {
      abilities_.dtypes.emplace_back(dtypes.begin(), dtypes.end());
    }
    return abilities_;
  }

 private:
  Kind kind(size_t parameter) const { return op_.parameters[parameter].kind; }

  std::optional<Call> plainest_accepted_call() {
    for (const DType dtype : {DType::kF32, DType::kF16, DType::kI8, DType::kI32, DType::kBool}) {
      for (int departures = 0; departures <= kMostDepartures; ++departures) {
        for (size_t rank = 1; rank <= kHighestRank; ++rank) {
          Call call{dtype, rank, std::vector<Call::Choice>(accepted_.size())};
          if (depart(call, 0, departures)) return call;
        }
      }
    }
    return std::nullopt;
  }

  // Makes that many departures, from parameter `first` on. Keeps them if the call is accepted.
  bool depart(Call& call, size_t first, int departures) {
    if (departures == 0) return accepts(call);
    for (size_t p = first; p < call.choices.size(); ++p) {
      const auto works = [&](const Call::Choice& choice) {
        call.choices[p] = choice;
        return depart(call, p + 1, departures - 1);
      };
      if (kind(p) == Kind::kNumber && works({std::nullopt, 1})) return true;
      if (kind(p) == Kind::kTensor && (works({DType::kI64}) || works({DType::kBool}))) return true;
      call.choices[p] = {};
    }
    return false;
  }

  void vary_each_argument(const Call& anchor) {
    for (size_t p = 0; p < accepted_.size(); ++p) {
      if (kind(p) == Kind::kNumber) continue;
      Call call = anchor;
      for (size_t dtype = 0; dtype < kDTypeCount; ++dtype) {
        call.choices[p].own_dtype = static_cast<DType>(dtype);
        if (!accepted_[p].contains(call.dtype(p))) accepts(call);
      }
    }
  }

  Word argument(const Call& call, size_t p) const {
    switch (kind(p)) {
      case Kind::kTensor: return {plain_tensor(call.dtype(p), call.rank)};
      case Kind::kScalar: return {plain_scalar(call.dtype(p))};
      default: return {nullptr, call.choices[p].number};
    }
  }

  // Also notes what an accepted call shows.
  bool accepts(const Call& call) {
    SmallVector<Word, 16> words;
    for (size_t p = 0; p < accepted_.size(); ++p) {
      words.push_back(argument(call, p));
      if (kind(p) != Kind::kNumber && words.back().pointer == nullptr) return false;
    }
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    words.push_back({&workspace_size});
    words.push_back({&executor});
    if (op_.phase_one({words.data(), words.size()}) != ACLNN_SUCCESS) return false;
    for (size_t p = 0; p < accepted_.size(); ++p) {
      if (kind(p) != Kind::kNumber) accepted_[p].insert(call.dtype(p));
    }
    for (const Step& step : find(executors, "executor", executor).plan.steps) {
      (has_cuda_kernel(step) ? abilities_.has_cuda_steps : abilities_.has_staged_steps) = true;
    }
    aclDestroyAclOpExecutor(executor);
    return true;
  }

  const Operator& op_;
  std::vector<std::set<DType>> accepted_;
  Abilities abilities_;
};

}  // namespace

Abilities probe(const Operator& op) { return Prober(op).explore(); }

}  // namespace foothill::cli
