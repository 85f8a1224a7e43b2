#include "check/rules/values.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/axes.h"
#include "check/region.h"
#include "check/rules/duplicates.h"
#include "math/formula_list.h"
#include "plan/index_fault.h"
#include "plan/operand.h"

namespace foothill::check {
namespace {

constexpr Advice kFixIndices{
    "keep every index at or above 0 and below the size that it counts along; negative ones do not "
    "wrap around",
    "keep every index within its dimension: token ids below num_embeddings, and labels below the "
    "number of classes unless they are ignore_index; take, gather and scatter do not wrap negative "
    "ones"};

// The vendor promises an int32 remainder only where a float holds every integer.
constexpr int32_t kExactInFloat = 1 << 24;

constexpr size_t kSuspectsKept = 64;

bool is_i32_remainder(const Step& step) {
  const auto* map = std::get_if<Map>(&step.primitive);
  return map != nullptr && map->formula == Formula::kRemainder && map->dtype == DType::kI32;
}

// The sign bit says whether any value is out of range. Without a branch, the loop vectorises.
template <class Bits>
[[gnu::noinline]] Bits range_signs(const Bits* values, size_t count, Bits lowest, Bits highest) {
  Bits signs = 0;
#pragma omp simd reduction(| : signs)
  for (size_t i = 0; i < count; ++i) signs |= (values[i] - lowest) | (highest - values[i]);
  return signs;
}

// Reads in the order of memory.
template <class T>
bool all_within(const Operand& operand, T lowest, T highest) {
  using Bits = std::make_unsigned_t<T>;
  Bits signs = 0;
  Region(address_of(operand.data), sizeof(T), *operand.layout).for_each_run([&](Range run) {
    signs |= range_signs<Bits>(reinterpret_cast<const Bits*>(pointer_to(run.begin)),
                               run.size() / sizeof(T), lowest, highest);
  });
  return static_cast<T>(signs) >= 0;
}

template <class T>
std::optional<BadIndex> find_bad_index(const IndexRule& rule, const Operand& index) {
  const int64_t tightest =
      *std::min_element(rule.limits.begin(), rule.limits.begin() + rule.tuple_size);
  const auto highest =
      static_cast<T>(std::min<int64_t>(tightest - 1, std::numeric_limits<T>::max()));
  if (all_within<T>(index, 0, highest)) return std::nullopt;
  const Axes axes = axes_of(index.shape(), {index.strides()});
  Odometer element(axes);
  for (int64_t position = 0, count = index.count(); position < count;
       ++position, element.advance()) {
    const T value = reinterpret_cast<const T*>(index.data)[element.offset(0)];
    if (!rule.admits(position, value)) return BadIndex{position, value};
  }
  return std::nullopt;
}

class Inspection {
 public:
  Inspection(const Plan& plan, const Arguments& arguments, const Addresses& readable,
             const Caller& launcher)
      : plan_(plan), arguments_(arguments), readable_(readable), launcher_(launcher) {}

  void inspect(const Step& step) {
    if (is_i32_remainder(step)) return inspect_remainder(step);
    const View& view = *step.index();
    const Operand index = operand(view);
    const IndexRule rule = step.index_rule();
    const auto bad = index.dtype == DType::kI32 ? find_bad_index<int32_t>(rule, index)
                                                : find_bad_index<int64_t>(rule, index);
    if (bad) return add(view, Id::kIndexRange, index_fault(rule, *bad).what(), kFixIndices);
    const View& updates = step.inputs.back();
    if (!step.replaces_by_index() || updates.storage != View::Storage::kArgument) return;
    if (const std::optional<Clash> clash = find_clash(step, index, operand(updates))) {
      add(view, Id::kPortability,
          fmt::format(
              "the updates at {} and {} differ and have the same target; Foothill keeps the "
              "later one, but an NPU may keep either",
              to_string(clash->earlier), to_string(clash->later)),
          {"make the indices distinct, or combine the updates by adding them",
           "make the indices distinct, or add the updates with scatter_add_, index_add_ or "
           "accumulate=True"});
    }
  }

  std::vector<Observation> finish() { return std::move(observations_); }

 private:
  void inspect_remainder(const Step& step) {
    for (const View& input : step.inputs) {
      if (input.dtype != DType::kI32 || input.storage == View::Storage::kTemporary) continue;
      if (all_within(operand(input), -kExactInFloat, kExactInFloat)) continue;
      return add(input, Id::kPortability,
                 "an int32 operand is beyond 2^24 in magnitude; Foothill's remainder is exact "
                 "there, but an NPU's need not be",
                 "keep int32 operands of a remainder between -2^24 and 2^24, or use int64");
    }
  }

  Operand operand(const View& view) const { return Memory{plan_, readable_, nullptr}.bind(view); }

  void add(const View& view, Id id, std::string message, Advice advice) {
    const Argument* argument =
        view.storage == View::Storage::kArgument ? &arguments_[view.slot] : nullptr;
    observations_.push_back(
        {{id,
          std::move(message),
          advice,
          {{launcher_, fmt::format("reads {}", argument != nullptr ? argument->name : "a scalar")}},
          id == Id::kPortability ? Level::kWarning : Level::kError},
         argument != nullptr ? shifted(argument->bytes, address_of(argument->address)) : Range()});
  }

  const Plan& plan_;
  const Arguments& arguments_;
  const Addresses& readable_;
  const Caller& launcher_;
  std::vector<Observation> observations_;
};

}  // namespace

bool can_inspect(const Step& step) {
  if (is_i32_remainder(step)) return step.output.count() > 0;
  // What is read back has not been written when the inspection runs.
  const View* index = step.index();
  return index != nullptr && index->storage == View::Storage::kArgument && !index->is_read_back &&
         index->count() > 0;
}

std::vector<Observation> inspect(const Plan& plan, const Arguments& arguments,
                                 const Addresses& readable, const Caller& launcher) {
  Inspection inspection(plan, arguments, readable, launcher);
  for (const Step& step : plan.steps) {
    if (can_inspect(step)) inspection.inspect(step);
  }
  return inspection.finish();
}

void Suspects::add(const StreamInfo& stream, const Caller& launcher) {
  std::vector<Caller>& suspects = by_stream_[stream.number];
  const bool is_known = std::any_of(suspects.begin(), suspects.end(), [&](const Caller& suspect) {
    return suspect.site == launcher.site && suspect.stem == launcher.stem;
  });
  if (!is_known && suspects.size() < kSuspectsKept) suspects.push_back(launcher);
}

std::optional<Finding> Suspects::blame(const StreamInfo& stream, const Error& fault) const {
  const auto suspects = by_stream_.find(stream.number);
  if (fault.status() != ACL_ERROR_RT_VECTOR_CORE_EXCEPTION || suspects == by_stream_.end()) {
    return std::nullopt;
  }
  Finding finding{Id::kIndexRange, fault.what(), kFixIndices, {}};
  for (const Caller& suspect : suspects->second) {
    if (finding.message.starts_with(suspect.name() + ':')) {
      finding.parties.push_back({suspect, "may have read the index"});
    }
  }
  if (finding.parties.empty()) return std::nullopt;
  if (finding.parties.size() == 1) finding.parties[0].action = "reads the index";
  return finding;
}

}  // namespace foothill::check
