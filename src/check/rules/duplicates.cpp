#include "check/rules/duplicates.h"

#include <bit>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "base/axes.h"

namespace foothill::check {
namespace {

constexpr size_t kTargetsCompared = 1 << 16;

// Both kinds of scatter, as a list of updates that each have a tuple of indices and a slice.
class Updates {
 public:
  Updates(const Step& step, const Operand& index, const Operand& values)
      : index_(index), values_(values) {
    const auto* scatter = std::get_if<Scatter>(&step.primitive);
    const size_t rank = scatter != nullptr ? index.rank() : index.rank() - 1;
    const size_t depth = scatter != nullptr ? rank : index.shape().back();
    const Layout targets = Layout::row_major(step.output.layout.dimensions(0, depth).shape);
    Dims own_strides(rank, 0);
    if (scatter != nullptr) {
      own_strides = targets.strides;
      weights_ = {std::exchange(own_strides[scatter->dim], 0)};
    } else {
      weights_ = targets.strides;
      tuple_stride_ = index.stride(rank);
    }
    target_count_ = targets.count();
    shape_ = index.layout->dimensions(0, rank).shape;
    outer_ = axes_of(shape_, {index.strides(), values.strides(), &own_strides});
    merge_adjacent(outer_);
    inner_ = extract_axis(outer_);
    const Layout slice = values.layout->dimensions(rank, values.rank());
    slice_ = axes_of(slice.shape, {&slice.strides});
  }

  const Dims& shape() const { return shape_; }
  int64_t target_count() const { return target_count_; }

  // Calls visit(target, position, offset of the values) in row-major order, until it says no.
  template <class T, class Visit>
  void for_each(const Visit& visit) const {
    // Copies, which the visitor's stores cannot be thought to change.
    const Axis inner = inner_;
    const size_t depth = weights_.size();
    const uint64_t first_weight = weights_[0];
    Odometer row(outer_);
    for (int64_t r = 0, rows = iteration_count(outer_); r < rows; ++r, row.advance()) {
      const T* tuple = reinterpret_cast<const T*>(index_.data) + row.offset(0);
      const int64_t first_value = row.offset(1);
      const int64_t first_target = row.offset(2);
      for (int64_t i = 0; i < inner.size; ++i, tuple += inner.strides[0]) {
        if (*tuple < 0) continue;  // Padding. Any other negative index has been reported.
        uint64_t target = first_target + i * inner.strides[2] + *tuple * first_weight;
        for (size_t k = 1; k < depth; ++k) {
          target +=
              static_cast<uint64_t>(tuple[static_cast<int64_t>(k) * tuple_stride_]) * weights_[k];
        }
        if (!visit(target, r * inner.size + i, first_value + i * inner.strides[1])) return;
      }
    }
  }

  bool differ(int64_t first_offset, int64_t second_offset) const {
    Odometer element(slice_);
    for (int64_t left = iteration_count(slice_); left > 0; --left, element.advance()) {
      const int64_t offset = element.offset(0);
      if (std::memcmp(values_.at(first_offset + offset), values_.at(second_offset + offset),
                      size_of(values_.dtype)) != 0) {
        return true;
      }
    }
    return false;
  }

 private:
  const Operand& index_;
  const Operand& values_;
  Dims shape_;
  Dims weights_;  // What each index of a tuple adds to the target.
  int64_t tuple_stride_ = 0;
  int64_t target_count_;
  Axis inner_;
  Axes outer_;
  Axes slice_;
};

// One bit for each target, or for several where updates are few.
class TargetSet {
 public:
  explicit TargetSet(const Updates& updates) {
    constexpr int64_t kBitsPerUpdate = 32;
    const int64_t wanted =
        std::min(updates.target_count(), element_count(updates.shape()) * kBitsPerUpdate);
    width_ =
        static_cast<int>(std::bit_width(static_cast<uint64_t>(std::max<int64_t>(wanted, 64)) - 1));
    words_.resize(size_t{1} << (width_ - 6));
  }

  bool contains(uint64_t target) const {
    const uint64_t bit = bit_of(target);
    return (words_[bit / 64] >> bit % 64 & 1U) != 0;
  }
  void insert(uint64_t target) {
    const uint64_t bit = bit_of(target);
    words_[bit / 64] |= uint64_t{1} << bit % 64;
  }

 private:
  uint64_t bit_of(uint64_t target) const {
    return (target ^ target >> width_) & ((uint64_t{1} << width_) - 1);
  }

  int width_;
  std::vector<uint64_t> words_;
};

// One quick pass finds the targets that may be shared, and a second compares only there.
template <class T>
std::optional<Clash> find_clash(const Updates& updates) {
  TargetSet seen(updates);
  TargetSet shared(updates);
  size_t shared_count = 0;
  int64_t last_position = -1;
  updates.for_each<T>([&](uint64_t target, int64_t position, int64_t /*offset*/) {
    if (!seen.contains(target)) {
      seen.insert(target);
      return true;
    }
    if (!shared.contains(target)) ++shared_count;
    shared.insert(target);
    last_position = position;
    return shared_count < kTargetsCompared;
  });

  struct Update {
    int64_t position;
    int64_t offset;
  };
  std::unordered_map<uint64_t, Update> firsts;
  std::optional<Clash> clash;
  updates.for_each<T>([&](uint64_t target, int64_t position, int64_t offset) {
    if (position > last_position) return false;
    if (!shared.contains(target)) return true;
    const auto [entry, is_first] = firsts.try_emplace(target, Update{position, offset});
    if (is_first || !updates.differ(entry->second.offset, offset)) return true;
    clash = {coordinates_of(entry->second.position, updates.shape()),
             coordinates_of(position, updates.shape())};
    return false;
  });
  return clash;
}

}  // namespace

std::optional<Clash> find_clash(const Step& step, const Operand& index, const Operand& updates) {
  if (updates.count() == 0) return std::nullopt;
  const Updates list(step, index, updates);
  return index.dtype == DType::kI32 ? find_clash<int32_t>(list) : find_clash<int64_t>(list);
}

}  // namespace foothill::check
