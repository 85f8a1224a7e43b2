// Primitives that follow indices. An index is read a second time to report a fault, so it is never
// kAligned.
#pragma once

#include <atomic>
#include <memory>

#include "math/combine.h"
#include "plan/primitives/facts.h"

namespace foothill {

// out[i] = the element of source at row-major position index[i].
struct Gather {
  static constexpr const char* kName = "Gather";
  enum Role : uint8_t { kOut, kSource, kIndex };
  static constexpr std::array kAccess{kWritten, kIndexed, kWhole};

  IndexRule index_rule(const Step& step) const;
};

// Each index names a slice along `dim`, and index's dimensions take that one's place in out, of
// source's dtype. If all ranks are equal, each names an element.
struct GatherSlices {
  static constexpr const char* kName = "GatherSlices";
  enum Role : uint8_t { kOut, kSource, kIndex };
  static constexpr std::array kAccess{kWritten, kIndexed, kWhole};
  size_t dim;

  IndexRule index_rule(const Step& step) const;
};

// Each row of out [S, W] reduces the rows of source [R, W] that a segment of index [N] names, in
// order; an empty segment gives 0. `segments` [N] is i64, never falls, and may reach S. Optional:
// a factor for each index; how many rows each segment has, as i64 [S]; and for kMax the index that
// gave each element, as i64 [S, W].
struct ReduceSegments {
  static constexpr const char* kName = "ReduceSegments";
  enum Role : uint8_t { kOut, kSource, kIndex, kSegments, kFactors, kSizes, kWinners };
  static constexpr std::array kAccess{kWritten, kIndexed, kWhole,  kWhole,
                                      kWhole,   kWritten, kWritten};
  enum class Kind : uint8_t { kSum, kMean, kMax };
  Kind kind;
  int64_t ignored_index;

  double cost(const Step& step) const;
  IndexRule index_rule(const Step& step) const;
};

// Where the mask is not zero, in row-major order, out gets the next element of the source, which
// has the mask's shape, or without one a row of the coordinates. The rest of out stays, and what
// does not fit is dropped. Rank 1 takes coordinates column by column.
struct Compress {
  static constexpr const char* kName = "Compress";
  enum Role : uint8_t { kOut, kMask, kSource };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};
  std::shared_ptr<std::atomic<int64_t>> count;  // Gets the number that were stored.
};

// out = base, and then each update is combined, in row-major order, with the element at its own
// coordinates, but for its index along `dim`. The updates have index's shape, and out's type or the
// one that it is computed in.
struct Scatter {
  static constexpr const char* kName = "Scatter";
  enum Role : uint8_t { kOut, kBase, kIndex, kUpdates };
  static constexpr std::array kAccess{kWritten, kAligned, kWhole, kWhole};
  size_t dim;
  math::Combine combine;

  double cost(const Step& step) const;
  IndexRule index_rule(const Step& step) const;
};

// out = base, and then each tuple along index's last dimension names a slice of it, which is
// replaced, in row-major order.
struct ScatterSlices {
  static constexpr const char* kName = "ScatterSlices";
  enum Role : uint8_t { kOut, kBase, kIndex, kUpdates };
  static constexpr std::array kAccess{kWritten, kAligned, kWhole, kWhole};
  // The caller's index lacks the last dimension, which is 1, so reports leave it out.
  bool single_indices = false;
  // A tuple that starts with a negative index is padding, and its update is dropped.
  bool skips_negative = false;

  double cost(const Step& step) const;
  IndexRule index_rule(const Step& step) const;
};

}  // namespace foothill
