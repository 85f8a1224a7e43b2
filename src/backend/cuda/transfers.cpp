#include "backend/cuda/transfers.h"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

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

void require_mapped(const char* argument, const std::byte* address) {
  if (Gpu::knows(address)) return;
  std::byte copy{};
  const iovec to{&copy, 1};
  const iovec from{const_cast<std::byte*>(address), 1};
  // Any other failure says only that the system forbids the question.
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT) {
    fail(ACL_ERROR_INVALID_PARAM,
         "{} ({}) is in memory that was freed, or in none; pass a live address", argument,
         static_cast<const void*>(address));
  }
}

}  // namespace

void require_mapped(const Transfer& transfer) {
  require_mapped("dst", transfer.target);
  require_mapped("src", transfer.source);
}

void require_mapped(const Fill& fill) { require_mapped("devPtr", fill.target); }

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
