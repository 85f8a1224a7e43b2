// Each element becomes one word: as much of its key as fits, above its position. The words are
// dealt into buckets within the output, and each bucket is then sorted in cache.
#include "backend/cpu/primitives/reduction/long_sort.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "backend/cpu/primitives/reduction/sort_keys.h"

namespace foothill::cpu {
namespace {

constexpr int kBucketBits = 10;
constexpr int64_t kBuckets = 1 << kBucketBits;
constexpr int kWidestDigit = 14;
constexpr int64_t kLongestInsertionSort = 24;

// How far a range of keys is shifted to fit in so many bits.
int shift_to_fit(uint64_t range, int bits) {
  return std::max(static_cast<int>(std::bit_width(range)) - bits, 0);
}

void insertion_sort(std::span<uint64_t> words) {
  for (size_t i = 1; i < words.size(); ++i) {
    const uint64_t word = words[i];
    size_t place = i;
    for (; place > 0 && words[place - 1] > word; --place) words[place] = words[place - 1];
    words[place] = word;
  }
}

// Radix passes from the top, until no word is far from its place.
void sort_roughly(std::span<uint64_t> words, uint64_t* spare) {
  if (std::ssize(words) <= kLongestInsertionSort) return;
  const auto [lowest, highest] = std::ranges::minmax(words);
  if (lowest == highest) return;
  const int bits = std::min(static_cast<int>(std::bit_width(words.size())), kWidestDigit);
  const int shift = shift_to_fit(highest - lowest, bits);
  std::vector<size_t> next(((highest - lowest) >> shift) + 1);
  for (const uint64_t word : words) ++next[(word - lowest) >> shift];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
  for (const uint64_t word : words) spare[next[(word - lowest) >> shift]++] = word;
  std::copy_n(spare, words.size(), words.begin());
  size_t begin = 0;
  for (const size_t end : next) {
    if (end - begin > kLongestInsertionSort) sort_roughly(words.subspan(begin, end - begin), spare);
    begin = end;
  }
}

void sort_words(std::span<uint64_t> words) {
  // Equal keys are dealt in order, and may fill most of the row.
  if (std::ranges::is_sorted(words)) return;
  if (std::ssize(words) > kLongestInsertionSort) {
    const Scratch spare(std::ssize(words) * int64_t{sizeof(uint64_t)});
    sort_roughly(words, spare.as<uint64_t>());
  }
  insertion_sort(words);
}

template <class T>
class LongSort {
 public:
  LongSort(const Machine& machine, const T* in, int64_t length, bool descending, int64_t* positions)
      : pool_(machine.pool),
        in_(in),
        length_(length),
        flip_(descending ? ~BitsOf<T>{0} : 0),
        words_(reinterpret_cast<uint64_t*>(positions)),
        position_bits_(static_cast<int>(std::bit_width(static_cast<uint64_t>(length)))),
        shares_(pool_.threads()),
        next_(shares_ * kBuckets) {}

  void run(T* values) {
    measure_keys();
    deal();
    // After dealing, the last share's counters are at the buckets' ends.
    const int64_t* ends = &next_[(shares_ - 1) * kBuckets];
    pool_.parallel_for(kBuckets, 1, [&](int64_t begin, int64_t end) {
      for (int64_t bucket = begin; bucket < end; ++bucket) {
        finish({bucket > 0 ? ends[bucket - 1] : 0, ends[bucket]}, values);
      }
    });
  }

 private:
  uint64_t key(int64_t position) const { return (key_of(in_[position]) ^ flip_) - lowest_; }
  int64_t position_in(uint64_t word) const {
    return static_cast<int64_t>(word & ((uint64_t{1} << position_bits_) - 1));
  }

  // Clamped, since a racing writer may change the source between two passes.
  int64_t bucket_of(uint64_t key) const {
    return static_cast<int64_t>(std::min<uint64_t>(key >> bucket_shift_, kBuckets - 1));
  }

  void for_each_share(FunctionRef<void(int64_t share, Range)> work) const {
    pool_.parallel_for(shares_, 1, [&](int64_t begin, int64_t end) {
      for (int64_t share = begin; share < end; ++share) {
        work(share, {length_ * share / shares_, length_ * (share + 1) / shares_});
      }
    });
  }

  void measure_keys() {
    std::vector<uint64_t> extremes(2 * shares_);
    for_each_share([&](int64_t share, Range range) {
      uint64_t lowest = key(0);
      uint64_t highest = lowest;
      for (int64_t i = range.begin; i < range.end; ++i) {
        lowest = std::min(lowest, key(i));
        highest = std::max(highest, key(i));
      }
      extremes[2 * share] = lowest;
      extremes[2 * share + 1] = highest;
    });
    const auto [lowest, highest] = std::ranges::minmax(extremes);
    lowest_ = lowest;
    bucket_shift_ = shift_to_fit(highest - lowest, kBucketBits);
    dropped_bits_ = shift_to_fit(highest - lowest, 64 - position_bits_);
  }

  void deal() {
    for_each_share([&](int64_t share, Range range) {
      int64_t* counts = &next_[share * kBuckets];
      for (int64_t i = range.begin; i < range.end; ++i) ++counts[bucket_of(key(i))];
    });
    for (int64_t bucket = 0, total = 0; bucket < kBuckets; ++bucket) {
      for (int64_t share = 0; share < shares_; ++share) {
        total += std::exchange(next_[share * kBuckets + bucket], total);
      }
    }
    for_each_share([&](int64_t share, Range range) {
      int64_t* next = &next_[share * kBuckets];
      for (int64_t i = range.begin; i < range.end; ++i) {
        const uint64_t own = key(i);
        int64_t& place = next[bucket_of(own)];
        if (place < length_) words_[place++] = own >> dropped_bits_ << position_bits_ | i;
      }
    });
  }

  // The words lack the lowest `dropped` bits of their keys. Those that tie get the next bits.
  void sort_fully(std::span<uint64_t> words, int dropped) const {
    sort_words(words);
    if (dropped == 0) return;
    const int still_dropped = std::max(dropped - (64 - position_bits_), 0);
    for (auto begin = words.begin(), end = begin; begin != words.end(); begin = end) {
      end = std::find_if(begin, words.end(),
                         [&](uint64_t word) { return (word ^ *begin) >> position_bits_ != 0; });
      if (end - begin == 1) continue;
      for (uint64_t& word : std::span(begin, end)) {
        const int64_t position = source_of(word);
        word = (key(position) & ((uint64_t{1} << dropped) - 1)) >> still_dropped << position_bits_ |
               position;
      }
      sort_fully({begin, end}, still_dropped);
    }
  }

  int64_t source_of(uint64_t word) const { return std::min(position_in(word), length_ - 1); }

  void finish(Range bucket, T* values) const {
    if (bucket.empty()) return;
    const std::span words(words_ + bucket.begin, bucket.size());
    sort_fully(words, dropped_bits_);
    for (uint64_t& word : words) word = source_of(word);
    if (values == nullptr) return;
    std::ranges::transform(words, values + bucket.begin, [&](uint64_t word) { return in_[word]; });
  }

  ThreadPool& pool_;
  const T* in_;
  int64_t length_;
  BitsOf<T> flip_;
  uint64_t* words_;
  int position_bits_;
  int64_t shares_;
  std::vector<int64_t> next_;  // [shares, buckets]
  uint64_t lowest_ = 0;
  int bucket_shift_ = 0;
  int dropped_bits_ = 0;
};

}  // namespace

template <class T>
void sort_long_row(const Machine& machine, const T* in, int64_t length, bool descending,
                   int64_t* positions, T* values) {
  LongSort<T>(machine, in, length, descending, positions).run(values);
}

template void sort_long_row(const Machine&, const int64_t*, int64_t, bool, int64_t*, int64_t*);
template void sort_long_row(const Machine&, const double*, int64_t, bool, int64_t*, double*);

}  // namespace foothill::cpu
