// Cuts a source [N, C, A, B], and the operands of its shape, into the tiles of tables/norm_sums.h.
#pragma once

#include <array>
#include <vector>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/tables/normalize.h"
#include "base/axes.h"

namespace foothill::cpu {

inline NormSums<double>& operator+=(NormSums<double>& sums, const NormSums<double>& more) {
  return sums = {sums.normalized + more.normalized, sums.gradient + more.gradient,
                 sums.product + more.product};
}

class Channels {
 public:
  // No row of up to this many elements is cut.
  static constexpr int64_t kTileElements = 2 * kKiB;

  // The source is not empty. The others may be absent.
  Channels(const Kernels& kernels, const Operand& source, const Operand& gradient,
           const Operand& out);

  DType dtype() const { return dtype_; }
  const NormSumKernels& kernels() const { return kernels_.normalize->sums[ordinal(dtype_)]; }
  int64_t count() const { return channels_.size; }
  int64_t positions() const { return inner_.size * outer_.size; }

  // Whether neighbours in memory belong to different channels of the only sample.
  bool lie_side_by_side() const;

  // One thread's access to the tiles. With `writes`, each tile's `out` is stored after its visit.
  class Walker {
   public:
    // It is told which channel the tile's first column is.
    using Visit = FunctionRef<void(const NormTile& tile, int64_t channel)>;

    explicit Walker(const Channels& channels);

    // All of one channel.
    void along(int64_t sample, int64_t channel, bool writes, Visit visit) const;
    // A row for each of some positions, and a column for each of some channels.
    void across(int64_t sample, Range positions, Range channels, bool writes, Visit visit) const;
    // The same with a row for each of some samples, which have one position.
    void across_samples(Range samples, Range channels, bool writes, Visit visit) const;

   private:
    void walk(const Offsets& origin, Axis rows, Axis columns, bool writes, Visit visit) const;

    const Channels& of_;
    Scratch stages_;
  };

  // Each channel's sums over the only sample, given f64 statistics for each.
  std::vector<NormSums<double>> sums(const Machine& machine, const double* means,
                                     const double* rstds) const;

 private:
  enum Part : uint8_t { kSource, kGradient, kOut, kPartCount };

  Offsets origin_of(int64_t sample, int64_t channel) const;
  std::vector<NormSums<double>> sums_across(const Machine& machine, const double* means,
                                            const double* rstds) const;

  const Kernels& kernels_;
  std::array<Operand, kPartCount> operands_;
  DType dtype_;
  Axis samples_{};
  Axis channels_{};
  Axis inner_{};  // This and the next are the positions.
  Axis outer_{};
};

}  // namespace foothill::cpu
