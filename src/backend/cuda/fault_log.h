#pragma once

#include <memory>
#include <optional>

#include "backend/cuda/machine.h"
#include "base/error.h"

namespace foothill::cuda {

// The bad indices that one stream's kernels have met. It must not outlive the stream.
class FaultLog {
 public:
  explicit FaultLog(const Machine& machine) : machine_(machine) {}

  // An empty one for a step that cannot fail.
  FaultSink sink_for(const char* operator_name, const Step& step);

  // The first since the last call. No kernel may be queued meanwhile, and the GPU is in use.
  std::optional<Error> take();

 private:
  struct FreeFlag {
    void operator()(volatile int* flag) const;
  };

  Machine machine_;
  std::optional<Scratch> record_;
  std::unique_ptr<volatile int, FreeFlag> flag_;
  Word steps_ = 0;
};

}  // namespace foothill::cuda
