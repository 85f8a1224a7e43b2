// Primitives that reduce, scan, sort or search along the last dimensions.
#pragma once

#include "math/combine.h"
#include "plan/primitives/facts.h"

namespace foothill {

// Reduces the last `rank` dimensions of source, which is cast to `dtype`; out has the others. A
// position is a row-major one among the reduced elements.
struct Reduce {
  static constexpr const char* kName = "Reduce";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};
  enum class Kind : uint8_t {
    kSum,
    kMean,
    kNorm,
    kProduct,
    kMax,
    kMin,
    kPositionOfMax,
    kPositionOfMin
  };
  Kind kind;
  DType dtype;
  size_t rank;
  double order = 2;  // Of the norm.
};

// The norm of the difference of each two rows of a matrix: the first's with every later one, then
// the second's, and so on.
struct PairDistances {
  static constexpr const char* kName = "PairDistances";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};
  double order;

  double cost(const Step& step) const;
};

// Running totals along the last dimension of source, which is cast to `dtype`. A running maximum or
// minimum also gives its position: that of the latest among equals, with NaN beating every number.
struct Scan {
  static constexpr const char* kName = "Scan";
  enum Role : uint8_t { kOut, kSource, kPositions };
  static constexpr std::array kAccess{kWritten, kAligned, kWritten};
  enum class Kind : uint8_t { kSum, kProduct, kMax, kMin };
  Kind kind;
  DType dtype;
};

// Sorts the last dimension, stably, with NaN as the largest value. The values are optional. Outputs
// that are shorter than the source get the first results.
struct Sort {
  static constexpr const char* kName = "Sort";
  enum Role : uint8_t { kPositions, kSource, kValues };
  static constexpr std::array kAccess{kWritten, kWhole, kWritten};
  bool descending;

  double cost(const Step& step) const;
};

// The positions that sort the rows of a matrix, stably, as a dictionary sorts words. Nothing after
// a NaN counts.
struct SortRows {
  static constexpr const char* kName = "SortRows";
  enum Role : uint8_t { kPositions, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};

  double cost(const Step& step) const;
};

// The position of the element that Sort would put at one place of each row. No row is empty.
struct Select {
  static constexpr const char* kName = "Select";
  enum Role : uint8_t { kPosition, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};
  enum class Kind : uint8_t {
    kAtPlace,
    kMedian,           // The lower one, or the first NaN if there is any.
    kMedianOfNumbers,  // Without the NaNs, unless all are.
  };
  Kind kind;
  int64_t place = 0;
};

// out = logits [B, V], with -inf for the tokens that sampling leaves out: first those below each
// row's k-th largest, and then the least likely of the rest, as long as their probabilities add up
// to at most 1 - p. The largest always stays. k and p are [B], and both are optional; a k outside
// [1, V] keeps all. The logits are floats of at most 32 bits, and V is below 2^32.
struct TopKTopP {
  static constexpr const char* kName = "TopKTopP";
  enum Role : uint8_t { kOut, kLogits, kK, kP };
  static constexpr std::array kAccess{kWritten, kAligned, kWhole, kWhole};

  double cost(const Step& step) const;
};

// For each of `values`, how many elements of the sorted row are below it, or with `counts_equals`
// not above it. The two are compared in `dtype`. `sorted` is one row, or has one for each of
// values'.
struct Search {
  static constexpr const char* kName = "Search";
  enum Role : uint8_t { kOut, kSorted, kValues };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};
  DType dtype;
  bool counts_equals;

  double cost(const Step& step) const;
};

// Counts the elements of a vector in equal bins of [low, high], one for each element of out. The
// bins are computed in `dtype`, which is f32 or f64.
struct Histogram {
  static constexpr const char* kName = "Histogram";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};
  DType dtype;
  double low;
  double high;
};

}  // namespace foothill
