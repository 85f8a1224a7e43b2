// The exact set of bytes that a strided view or a copy touches.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/layout.h"

namespace foothill::check {

inline int64_t address_of(const void* pointer) { return reinterpret_cast<intptr_t>(pointer); }

inline std::byte* pointer_to(int64_t address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline Range common(Range a, Range b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

inline Range shifted(Range range, int64_t distance) {
  return {range.begin + distance, range.end + distance};
}

// A run of bytes, repeated along some strides. It is never empty.
class Region {
 public:
  explicit Region(Range bytes) : begin_(bytes.begin), end_(bytes.end), width_(bytes.size()) {}
  // `address` is the first element's. The layout has elements.
  Region(int64_t address, int64_t element_size, const Layout& layout);

  Range span() const { return {begin_, end_}; }
  bool is_dense() const { return repeats_.empty(); }
  Region moved_by(int64_t distance) const;

  // Runs can overlap, if the view's elements do.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    visit_runs(begin_, repeats_.size(), visit);
  }

  // Exact, but for patterns so irregular that a million trials do not settle it. Then it says no.
  friend bool intersect(const Region& a, const Region& b);
  // Errs only towards no.
  bool covers(const Region& other) const;

  // Ordered by where they begin.
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparisons.
  friend std::strong_ordering operator<=>(const Region&, const Region&) = default;

 private:
  struct Repeat {
    int64_t stride;  // In bytes, and positive.
    int64_t last;    // The count, less one.

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparisons.
    friend std::strong_ordering operator<=>(const Repeat&, const Repeat&) = default;
  };
  class Search;

  template <class Visit>
  void visit_runs(int64_t start, size_t depth, const Visit& visit) const {
    if (depth == 0) return visit(Range{start, start + width_});
    const Repeat repeat = repeats_[depth - 1];
    for (int64_t i = 0; i <= repeat.last; ++i, start += repeat.stride) {
      depth == 1 ? visit(Range{start, start + width_}) : visit_runs(start, depth - 1, visit);
    }
  }

  int64_t begin_;
  int64_t end_;
  int64_t width_;
  std::vector<Repeat> repeats_;  // By rising stride.
};

// Whether two elements of the layout have the same offset, as exactly as `intersect`.
bool overlaps_itself(const Layout& layout);

}  // namespace foothill::check
