#include "backend/cuda/transfers.h"

#include "backend/cuda/status.h"

namespace foothill::cuda {
namespace {

constexpr int64_t kMaxPitch = INT32_MAX;

void copy_apart(cudaStream_t stream, const Transfer& t) {
  if (t.rows > 1 && t.target_pitch <= kMaxPitch && t.source_pitch <= kMaxPitch) {
    return check(cudaMemcpy2DAsync(t.target, t.target_pitch, t.source, t.source_pitch, t.width,
                                   t.rows, cudaMemcpyDefault, stream),
                 "cudaMemcpy2DAsync");
  }
  for (int64_t row = 0; row < t.rows; ++row) {
    check(cudaMemcpyAsync(t.target + row * t.target_pitch, t.source + row * t.source_pitch, t.width,
                          cudaMemcpyDefault, stream),
          "cudaMemcpyAsync");
  }
}

}  // namespace

void execute(const Machine& machine, Backend& host, const Transfer& transfer) {
  if (!Gpu::holding(transfer.target) && !Gpu::holding(transfer.source)) {
    synchronize(machine);
    return host.copy(transfer);
  }
  if (!transfer.overlaps()) return copy_apart(machine.stream, transfer);
  const Scratch packed(machine, transfer.bytes());
  copy_apart(machine.stream, transfer.packing_into(packed.data()));
  copy_apart(machine.stream, transfer.unpacking_from(packed.data()));
}

void execute(const Machine& machine, Backend& host, const Fill& fill) {
  if (!Gpu::holding(fill.target)) {
    synchronize(machine);
    return host.fill(fill);
  }
  check(cudaMemsetAsync(fill.target, fill.value, fill.size, machine.stream), "cudaMemsetAsync");
}

void synchronize(const Machine& machine) {
  check(cudaStreamSynchronize(machine.stream), "cudaStreamSynchronize");
}

}  // namespace foothill::cuda
