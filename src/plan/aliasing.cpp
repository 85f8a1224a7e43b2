#include "plan/aliasing.h"

#include <algorithm>
#include <map>

namespace foothill {
namespace {

bool is_argument(const View& view) { return view.storage == View::Storage::kArgument; }

// An output that overlaps itself or an earlier one of its step is stored only after that step.
bool is_stored_later(const Step& step, size_t output, const Addresses& arguments) {
  const View& view = step.output_at(output);
  if (!is_argument(view)) return false;
  for (size_t earlier = 0; earlier < output; ++earlier) {
    const View& other = step.output_at(earlier);
    if (is_argument(other) &&
        may_overlap(footprint(view, arguments), footprint(other, arguments))) {
      return true;
    }
  }
  return may_overlap_itself(view.layout);
}

// Follows a plan's steps in order, and knows what those so far have written.
class Writes {
 public:
  Writes(const Plan& plan, const Addresses& arguments) : plan_(plan), arguments_(arguments) {}

  // Whether the input may be overwritten before the step has read it.
  bool endanger(size_t reader, size_t input) {
    const View& view = plan_.steps[reader].inputs[input];
    if (!is_argument(view)) return false;
    if (view.is_read_back) return any_overwrites(reader, reader, reader, input);
    while (first_recent_ + kRecentSteps < reader) add_to_old(first_recent_++);
    if (any_overwrites(first_recent_, reader, reader, input)) return true;
    if (old_.empty()) return false;
    const Range bytes = bytes_of(view);
    for (auto old = old_.upper_bound(bytes.begin);
         old != old_.end() && old->second.begin < bytes.end; ++old) {
      if (any_overwrites(old->second.first, old->second.last, reader, input)) return true;
    }
    return false;
  }

 private:
  // The steps before these are looked up by address, so that a plan of thousands does not take
  // quadratic time. A short plan then still allocates nothing.
  static constexpr size_t kRecentSteps = 8;

  // Bytes that no steps write but those from `first` to `last`.
  struct Written {
    int64_t begin;
    size_t first;
    size_t last;
  };

  bool any_overwrites(size_t first, size_t last, size_t reader, size_t input) const {
    const Step& step = plan_.steps[reader];
    const Footprint read = footprint(step.inputs[input], arguments_);
    for (size_t writer = first; writer <= last; ++writer) {
      for (size_t output = 0; output < plan_.steps[writer].output_count(); ++output) {
        const View& view = plan_.steps[writer].output_at(output);
        if (!is_argument(view)) continue;
        const Footprint written = footprint(view, arguments_);
        const bool is_own = writer == reader;
        if (is_own && coincide(read, written) && step.may_coincide(input, output)) continue;
        if (may_overlap(read, written) && !(is_own && is_stored_later(step, output, arguments_))) {
          return true;
        }
      }
    }
    return false;
  }

  Range bytes_of(const View& view) const {
    const Footprint place = footprint(view, arguments_);
    const Range reach = view.layout.reach();
    const auto address = static_cast<int64_t>(place.address);
    return {address + reach.begin * place.element_size, address + reach.end * place.element_size};
  }

  void add_to_old(size_t writer) {
    const Step& step = plan_.steps[writer];
    for (size_t output = 0; output < step.output_count(); ++output) {
      const View& view = step.output_at(output);
      if (!is_argument(view) || view.count() == 0) continue;
      Range bytes = bytes_of(view);
      size_t first = writer;
      auto old = old_.upper_bound(bytes.begin);
      for (; old != old_.end() && old->second.begin < bytes.end; old = old_.erase(old)) {
        bytes = {std::min(bytes.begin, old->second.begin), std::max(bytes.end, old->first)};
        first = std::min(first, old->second.first);
      }
      old_.emplace_hint(old, bytes.end, Written{bytes.begin, first, writer});
    }
  }

  const Plan& plan_;
  const Addresses& arguments_;
  size_t first_recent_ = 0;
  std::map<int64_t, Written> old_;  // Disjoint, and by where they end.
};

bool is_safe(const Plan& plan, const Addresses& arguments) {
  Writes writes(plan, arguments);
  for (size_t s = 0; s < plan.steps.size(); ++s) {
    for (size_t output = 0; output < plan.steps[s].output_count(); ++output) {
      if (is_stored_later(plan.steps[s], output, arguments)) return false;
    }
    for (size_t input = 0; input < plan.steps[s].inputs.size(); ++input) {
      if (writes.endanger(s, input)) return false;
    }
  }
  return true;
}

// Adds a step that copies `view`, and returns the copy. Repeated elements are copied once.
View snapshot(Plan& plan, const View& view) {
  View distinct = view;
  for (size_t d = 0; d < view.rank(); ++d) {
    if (view.layout.strides[d] == 0) distinct.layout.shape[d] = 1;
  }
  View copy = plan.temporary(view.dtype, distinct.shape());
  plan.add(Copy{}, copy, distinct);
  copy.layout.broadcast_to(view.shape());
  return copy;
}

[[gnu::noinline]] Plan rewrite(const Plan& plan, const Addresses& arguments) {
  Plan safe{plan.name, {}, plan.temporaries};
  auto steps = plan.steps;
  Writes writes(plan, arguments);
  const auto take_snapshots = [&](size_t s, bool of_read_back) {
    for (size_t input = 0; input < steps[s].inputs.size(); ++input) {
      View& view = steps[s].inputs[input];
      if (view.is_read_back == of_read_back && writes.endanger(s, input))
        view = snapshot(safe, view);
    }
  };
  for (size_t s = 0; s < steps.size(); ++s) take_snapshots(s, false);
  for (size_t s = 0; s < steps.size(); ++s) {
    take_snapshots(s, true);
    const Step& step = steps[s];
    const size_t position = safe.steps.size();
    safe.steps.push_back(step);
    for (size_t output = 0; output < step.output_count(); ++output) {
      if (!is_stored_later(step, output, arguments)) continue;
      const View& view = step.output_at(output);
      const View result = safe.temporary(view.dtype, view.shape());
      safe.steps[position].output_at(output) = result;
      safe.add(Copy{.ordered = may_overlap_itself(view.layout)}, view, result);
    }
  }
  safe.finish();
  return safe;
}

}  // namespace

std::optional<Plan> without_aliasing(const Plan& plan, const Addresses& arguments) {
  if (is_safe(plan, arguments)) return std::nullopt;
  return rewrite(plan, arguments);
}

}  // namespace foothill
