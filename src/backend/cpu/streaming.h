// Streaming stores go past the caches, which spares reading the lines that they overwrite. They
// suit outputs that would be evicted before anybody reads them, and are slow on lines just read.
#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

// Shorter runs have too few whole cache lines to gain.
inline constexpr int64_t kShortestStreamedBytes = 512;

// Streaming stores are not ordered with a thread's other stores. Each piece of work that makes them
// holds one of these, so that they are done by the time that it counts as done.
class StreamFence {
 public:
  explicit StreamFence(const Kernels& kernels, bool streams = true)
      : kernels_(kernels), streams_(streams) {}
  ~StreamFence() {
    if (streams_) kernels_.finish_streaming();
  }
  StreamFence(const StreamFence&) = delete;
  StreamFence& operator=(const StreamFence&) = delete;

 private:
  const Kernels& kernels_;
  bool streams_;
};

}  // namespace foothill::cpu
