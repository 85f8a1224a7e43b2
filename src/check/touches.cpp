#include "check/touches.h"

#include <algorithm>

#include "math/formula_list.h"
#include "plan/aliasing.h"

namespace foothill::check {
namespace {

Touches with_writes_first(Touches touches) {
  std::stable_partition(touches.begin(), touches.end(),
                        [](const Touch& touch) { return touch.writes; });
  return touches;
}

bool is_selected(const Step& step, size_t input) {
  const auto* map = std::get_if<Map>(&step.primitive);
  return map != nullptr && ((map->formula == Formula::kWhere && input > 0) ||
                            (map->formula == Formula::kMaskedFill && input == 0));
}

class Collector {
 public:
  explicit Collector(const work::Launch& launch)
      : launch_(launch), is_elementwise_(is_elementwise(launch.plan)) {}

  void add(const Step& step) {
    if (step.scatters()) return add_scatter(step);
    // An output that repeats an argument changed in place may be that very argument.
    const bool is_copy = std::holds_alternative<Copy>(step.primitive);
    if (is_copy && step.inputs[0].is_read_back && is_in_place(step, 0)) return;
    for (size_t i = 0; i < step.output_count(); ++i) add(step.output_at(i), true);
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const bool indexed = step.access(i) == Access::kIndexed;
      if (indexed && step.index() != nullptr && step.index()->count() == 0) continue;
      if (Touch* read = add(step.inputs[i], false)) {
        read->exact = !indexed;
        read->is_selected = is_selected(step, i);
        read->may_coincide = is_in_place(step, i) || is_in_place_over_steps(step.inputs[i]);
      }
    }
  }

  Touches finish() { return with_writes_first(std::move(touches_)); }

 private:
  // In place, the base is not copied, so only what the indices name is touched.
  void add_scatter(const Step& step) {
    const bool replaces = step.replaces_by_index();
    const bool in_place = is_in_place(step, 0);
    const int64_t bytes =
        std::min(step.inputs.back().count(), step.output.count()) * size_of(step.output.dtype);
    if (in_place && bytes == 0) return;
    if (Touch* write = add(step.output, true)) {
      write->exact = !in_place;
      write->scattered_bytes = bytes;
    }
    if (Touch* base = in_place && replaces ? nullptr : add(step.inputs[0], false)) {
      base->exact = !in_place;
      base->scattered_bytes = replaces ? bytes : 0;
      base->may_coincide = in_place;
    }
    for (size_t i = 1; i < step.inputs.size(); ++i) add(step.inputs[i], false);
  }

  // Null if the view touches none of the program's memory.
  Touch* add(const View& view, bool writes) {
    if (view.storage != View::Storage::kArgument || view.count() == 0) return nullptr;
    if (view.is_read_back && !writes) return nullptr;  // The plan's own write stands for it.
    const Footprint place = footprint(view, launch_.addresses);
    const Region region(static_cast<int64_t>(place.address), place.element_size, view.layout);
    const Argument& argument = launch_.arguments[view.slot];
    return &touches_.emplace_back(
        Touch{{argument.name, writes}, region, 0, false, address_of(launch_.addresses[view.slot])});
  }

  bool coincides(const View& input, const View& output) const {
    return input.storage == View::Storage::kArgument &&
           output.storage == View::Storage::kArgument &&
           coincide(footprint(input, launch_.addresses), footprint(output, launch_.addresses));
  }

  bool is_in_place(const Step& step, size_t input) const {
    for (size_t i = 0; i < step.output_count(); ++i) {
      if (step.may_coincide(input, i) && coincides(step.inputs[input], step.output_at(i)))
        return true;
    }
    return false;
  }

  // An elementwise operator of several steps may read its input in one and replace it in another.
  bool is_in_place_over_steps(const View& input) const {
    return is_elementwise_ && std::ranges::any_of(launch_.plan.steps, [&](const Step& step) {
             return coincides(input, step.output);
           });
  }

  const work::Launch& launch_;
  const bool is_elementwise_;
  Touches touches_;
};

}  // namespace

std::string Use::describe() const {
  return std::string(writes ? "writes " : "reads ") + name + (exact ? "" : " by index");
}

bool certainly_meet(const Use& a, const Region& a_region, const Use& b, const Region& b_region) {
  if (a.exact && b.exact) return intersect(a_region, b_region);
  return (a.exact && a_region.covers(b_region)) || (b.exact && b_region.covers(a_region));
}

bool is_elementwise(const Plan& plan) {
  return std::ranges::all_of(plan.steps, [](const Step& step) {
    return std::holds_alternative<Map>(step.primitive) ||
           std::holds_alternative<FusedMap>(step.primitive) || step.is_copy();
  });
}

Touches touches_of(const work::Launch& launch) {
  Collector collector(launch);
  for (const Step& step : launch.plan.steps) collector.add(step);
  return collector.finish();
}

Touches touches_of(const Transfer& transfer) {
  const auto rows = [&](const std::byte* data, int64_t pitch) {
    return Region(address_of(data), 1, {{transfer.rows, transfer.width}, {pitch, 1}});
  };
  return {{{"dst", true}, rows(transfer.target, transfer.target_pitch)},
          {{"src", false}, rows(transfer.source, transfer.source_pitch)}};
}

Touches touches_of(const Fill& fill) {
  return {{{"devPtr", true}, Region(shifted({0, fill.size}, address_of(fill.target)))}};
}

Touches touches_of(const work::Exchange& exchange) {
  Touches touches;
  for (const auto& [name, base, bytes, is_written] : exchange.buffers) {
    if (bytes.empty()) continue;
    touches.push_back({{name, is_written}, Region(shifted(bytes, address_of(base)))});
  }
  return with_writes_first(std::move(touches));
}

}  // namespace foothill::check
