#include "check/memory/written_bytes.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"

namespace foothill::check {
namespace {

constexpr int64_t kChunkBytes = 64 * kKiB;
constexpr int64_t kWordBits = 64;
constexpr size_t kRegionsRemembered = 16;

// Calls visit(index, part) for each unit that the range meets; the part counts from that unit.
template <int64_t Unit, class Visit>
void for_each_part(Range range, const Visit& visit) {
  if (range.empty()) return;
  for (int64_t index = range.begin / Unit; index * Unit < range.end; ++index) {
    visit(index, common(shifted(range, -index * Unit), {0, Unit}));
  }
}

uint64_t mask_of(Range bits) { return ~uint64_t{0} >> (kWordBits - bits.size()) << bits.begin; }

}  // namespace

WrittenBytes::WrittenBytes(int64_t size) : size_(size), chunks_(ceil_div(size, kChunkBytes)) {}

void WrittenBytes::grow_to(int64_t size) {
  if (size <= size_) return;
  chunks_.resize(ceil_div(size, kChunkBytes));
  size_ = size;
}

void WrittenBytes::write(const Region& region) {
  if (is_known_written(region)) return;
  region.for_each_run([&](Range run) { assign(run, true); });
  remember_written(region);
}

void WrittenBytes::write_some(Range span, int64_t count) {
  if (scattered_count_ == 0) scattered_span_ = span;
  scattered_span_ = {std::min(scattered_span_.begin, span.begin),
                     std::max(scattered_span_.end, span.end)};
  scattered_count_ = std::min(scattered_count_ + count, size_);
}

void WrittenBytes::spoil(Range bytes) {
  assign(bytes, false);
  std::erase_if(recently_written_,
                [&](const Region& region) { return !common(region.span(), bytes).empty(); });
}

void WrittenBytes::copy(Range bytes, const WrittenBytes& source, int64_t start) {
  const Range from{start, start + bytes.size()};
  const bool overlaps = &source == this && !common(from, bytes).empty();
  // Where following the state is unsure or would take long, the bytes count as written.
  if (overlaps || !common(from, source.scattered_span_).empty()) return assign(bytes, true);
  int splits_left = 256;
  copy_in_parts(bytes, source, start - bytes.begin, splits_left);
}

void WrittenBytes::copy_in_parts(Range bytes, const WrittenBytes& source, int64_t shift,
                                 int& splits_left) {
  const int64_t written = source.count_written(shifted(bytes, shift));
  if (written == 0) return spoil(bytes);
  if (written == bytes.size() || --splits_left < 0) return assign(bytes, true);
  const int64_t middle = bytes.begin + bytes.size() / 2;
  copy_in_parts({bytes.begin, middle}, source, shift, splits_left);
  copy_in_parts({middle, bytes.end}, source, shift, splits_left);
}

std::optional<WrittenBytes::Gap> WrittenBytes::gap_in(const Region& region, int64_t excused) {
  if (is_known_written(region)) return std::nullopt;
  Gap gap{0, 0};
  int64_t perhaps_scattered = 0;
  region.for_each_run([&](Range run) {
    const int64_t missing = run.size() - count_written(run);
    if (missing == 0) return;
    if (gap.count == 0) gap.first = first_unwritten(run);
    gap.count += missing;
    const Range scattered = common(run, scattered_span_);
    if (!scattered.empty()) perhaps_scattered += scattered.size() - count_written(scattered);
  });
  if (gap.count == 0) remember_written(region);
  gap.count -= excused + std::min(perhaps_scattered, scattered_count_);
  return gap.count > 0 ? std::optional(gap) : std::nullopt;
}

bool WrittenBytes::is_blank(Range bytes) const {
  return common(bytes, scattered_span_).empty() && count_written(bytes) == 0;
}

int64_t WrittenBytes::count_written(Range bytes) const {
  if (written_ == size_) return bytes.size();
  int64_t count = 0;
  for_each_part<kChunkBytes>(bytes, [&](int64_t index, Range part) {
    const Chunk& chunk = chunks_[index];
    if (chunk.bits.empty()) {
      count += std::max<int64_t>(std::min(part.end, chunk.written) - part.begin, 0);
    } else if (part.size() == kChunkBytes) {
      count += chunk.written;
    } else {
      for_each_part<kWordBits>(part, [&](int64_t word, Range bits) {
        count += std::popcount(chunk.bits[word] & mask_of(bits));
      });
    }
  });
  return count;
}

int64_t WrittenBytes::first_unwritten(Range bytes) const {
  while (bytes.size() > 1) {
    const Range front{bytes.begin, bytes.begin + bytes.size() / 2};
    bytes = count_written(front) < front.size() ? front : Range{front.end, bytes.end};
  }
  return bytes.begin;
}

void WrittenBytes::assign(Range bytes, bool written) {
  for_each_part<kChunkBytes>(bytes, [&](int64_t index, Range part) {
    Chunk& chunk = chunks_[index];
    const int64_t length = std::min(kChunkBytes, size_ - index * kChunkBytes);
    const int64_t before = chunk.written;
    const int64_t goal = written ? length : 0;
    if (before == goal) return;
    if (part.size() == length) {
      chunk.written = goal;
    } else if (chunk.bits.empty() && (written ? part.begin <= before : part.end >= before)) {
      chunk.written = written ? std::max(before, part.end) : std::min(before, part.begin);
    } else {
      if (chunk.bits.empty()) {
        chunk.bits.resize(ceil_div(length, kWordBits));
        for_each_part<kWordBits>(
            {0, before}, [&](int64_t word, Range bits) { chunk.bits[word] = mask_of(bits); });
      }
      for_each_part<kWordBits>(part, [&](int64_t word, Range bits) {
        const uint64_t changed = (written ? ~chunk.bits[word] : chunk.bits[word]) & mask_of(bits);
        chunk.bits[word] ^= changed;
        chunk.written += written ? std::popcount(changed) : -std::popcount(changed);
      });
    }
    if (chunk.written == goal) chunk.bits = std::vector<uint64_t>();
    written_ += chunk.written - before;
  });
}

bool WrittenBytes::is_known_written(const Region& region) const {
  return std::find(recently_written_.begin(), recently_written_.end(), region) !=
             recently_written_.end() ||
         count_written(region.span()) == region.span().size();
}

void WrittenBytes::remember_written(const Region& region) {
  if (region.is_dense()) return;
  if (recently_written_.size() == kRegionsRemembered) {
    recently_written_.erase(recently_written_.begin());
  }
  recently_written_.push_back(region);
}

}  // namespace foothill::check
