#pragma once

#include <sys/uio.h>
#include <unistd.h>

namespace foothill {

// Copies from an address that may be unmapped. The kernel does the read, so it cannot crash.
inline bool read_safely(const void* from, void* to, size_t size) {
  const iovec local{to, size};
  const iovec remote{const_cast<void*>(from), size};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

}  // namespace foothill
