#pragma once

#include "backend/cuda/kernels/launch.cuh"

namespace foothill::cuda {

__device__ inline void report(const FaultSink& sink, int64_t position, int64_t index) {
  FaultRecord& record = *sink.record;
  const Word first_step = atomicCAS(&record.step, 0, sink.step);
  if (first_step == 0) {
    record.origin = sink.origin;
    *sink.flag = 1;
  } else if (first_step != sink.step) {
    return;
  }
  constexpr unsigned kBits = FaultRecord::kPieceBits;
  for (size_t piece = 0; piece < record.pieces.size(); ++piece) {
    const Word bits = (static_cast<Word>(index) >> (piece * kBits)) & ((Word{1} << kBits) - 1);
    const Word mine = ~static_cast<Word>(position) << kBits | bits;
    // Whoever has an earlier position writes all pieces.
    if (atomicMax(&record.pieces[piece], mine) > mine) return;
  }
}

// Reports an index that is outside [0, limit).
__device__ inline bool is_valid(int64_t index, int64_t limit, int64_t position,
                                const FaultSink& sink) {
  const bool valid = static_cast<uint64_t>(index) < static_cast<uint64_t>(limit);
  if (!valid) [[unlikely]]
    report(sink, position, index);
  return valid;
}

}  // namespace foothill::cuda
