#include "check/region.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/arithmetic.h"
#include "base/overlap.h"

namespace foothill::check {

// Looks for a number of steps along each stride so that their sum, plus at most `slack`, is a given
// distance. That is a bounded knapsack, but views of one array leave each stride one or two
// choices.
class Region::Search {
 public:
  Search(const Region& a, const Region& b) : slack_(a.width_ + b.width_ - 2) {
    SmallVector<Repeat, 2 * kUsualMaxRank> all(a.repeats_);
    all.append(b.repeats_);
    std::sort(all.begin(), all.end());
    for (const Repeat& repeat : all) {
      const Term below = terms_.empty() ? Term{{0, 0}, slack_, 0} : terms_.back();
      if (below.repeat.stride != repeat.stride) {
        terms_.push_back({{repeat.stride, 0}, below.reach, std::gcd(below.divisor, repeat.stride)});
      }
      terms_.back().repeat.last += repeat.last;
      terms_.back().reach += repeat.last * repeat.stride;
    }
  }

  bool reaches(int64_t distance) { return reaches(distance, terms_.size()); }

 private:
  struct Term {
    Repeat repeat;
    // Of this term and the smaller ones: their largest sum, and what divides every sum.
    int64_t reach;
    int64_t divisor;
  };

  bool reaches(int64_t distance, size_t count) {
    if (count == 0) return distance <= slack_;
    const Term& term = terms_[count - 1];
    if (distance % term.divisor > slack_) return false;
    const int64_t stride = term.repeat.stride;
    const int64_t rest = count > 1 ? terms_[count - 2].reach : slack_;
    const int64_t most = std::min(term.repeat.last, distance / stride);
    for (int64_t steps = ceil_div(distance - rest, stride); steps <= most; ++steps) {
      if (--trials_left_ < 0) return false;
      if (reaches(distance - steps * stride, count - 1)) return true;
    }
    return false;
  }

  int64_t slack_;
  SmallVector<Term, 2 * kUsualMaxRank> terms_;
  int64_t trials_left_ = 1'000'000;
};

Region::Region(int64_t address, int64_t element_size, const Layout& layout) : width_(element_size) {
  const Range reach = layout.reach();
  begin_ = address + reach.begin * element_size;
  end_ = address + reach.end * element_size;
  SmallVector<Repeat, kUsualMaxRank> repeats;
  for (size_t d = 0; d < layout.rank(); ++d) {
    if (layout.shape[d] == 1) continue;
    repeats.push_back({std::abs(layout.strides[d]) * element_size, layout.shape[d] - 1});
  }
  std::sort(repeats.begin(), repeats.end());
  for (const auto& [stride, last] : repeats) {
    Repeat* inner = repeats_.empty() ? nullptr : &repeats_.back();
    if (stride <= width_) {
      width_ += last * stride;
    } else if (inner != nullptr && stride % inner->stride == 0 &&
               stride / inner->stride <= inner->last + 1) {
      inner->last += last * (stride / inner->stride);
    } else {
      repeats_.push_back({stride, last});
    }
  }
}

Region Region::moved_by(int64_t distance) const {
  Region moved = *this;
  moved.begin_ += distance;
  moved.end_ += distance;
  return moved;
}

// A shared byte lies some steps after a's first byte, and some steps before b's last.
bool intersect(const Region& a, const Region& b) {
  if (common(a.span(), b.span()).empty()) return false;
  return Region::Search(a, b).reaches(b.end_ - 1 - a.begin_);
}

bool Region::covers(const Region& other) const {
  return is_dense() ? common(span(), other.span()) == other.span() : *this == other;
}

// Of two such elements, take the first dimension in which they differ, and move one to its start.
bool overlaps_itself(const Layout& layout) {
  if (!may_overlap_itself(layout)) return false;
  for (size_t d = 0; d < layout.rank(); ++d) {
    if (layout.shape[d] == 1) continue;
    Layout others = layout.dimensions(d, layout.rank());
    --others.shape[0];
    const Region first(0, 1, layout.dimensions(d + 1, layout.rank()));
    if (intersect(first, Region(layout.strides[d], 1, others))) return true;
  }
  return false;
}

}  // namespace foothill::check
