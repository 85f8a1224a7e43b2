#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "check/region.h"

namespace foothill::check {

// Which bytes of an allocation have been written. Ranges and regions count from its start.
class WrittenBytes {
 public:
  struct Gap {
    int64_t first;  // The first byte that was not written.
    int64_t count;
  };

  explicit WrittenBytes(int64_t size = 0);

  // From a size that is a multiple of 64 KiB. The new bytes are not written.
  void grow_to(int64_t size);

  void write(const Region& region);
  // At most `count` bytes somewhere in the span.
  void write_some(Range span, int64_t count);
  void spoil(Range bytes);
  // Gives `bytes` the state of as many of `source`'s, from `start` on.
  void copy(Range bytes, const WrittenBytes& source, int64_t start);

  // Nothing unless it is certain that more than `excused` of the region's bytes were not written.
  std::optional<Gap> gap_in(const Region& region, int64_t excused = 0);
  // Whether it is certain that no byte was written.
  bool is_blank(Range bytes) const;

 private:
  // Without bits, its first `written` bytes are the written ones, as in most tensors.
  struct Chunk {
    int64_t written = 0;
    std::vector<uint64_t> bits;
  };

  int64_t count_written(Range bytes) const;
  int64_t first_unwritten(Range bytes) const;
  void assign(Range bytes, bool written);
  void copy_in_parts(Range bytes, const WrittenBytes& source, int64_t shift, int& splits_left);
  bool is_known_written(const Region& region) const;
  void remember_written(const Region& region);

  int64_t size_;
  int64_t written_ = 0;
  std::vector<Chunk> chunks_;
  // Where scatters have written, and how much at most.
  Range scattered_span_;
  int64_t scattered_count_ = 0;
  // So that a loop over the same strided views walks each of them once.
  std::vector<Region> recently_written_;
};

}  // namespace foothill::check
