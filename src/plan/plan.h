#pragma once

#include <cstdint>

#include "plan/step.h"

namespace foothill {

// An operator's work, as a value that holds no address. It reads arguments as they were before its
// first step, unless a view is read back.
struct Plan {
  // Temporaries share one arena. Two may have the same bytes if no step lies in both lifetimes.
  struct Temporary {
    int64_t bytes;
    int64_t offset = 0;
  };

  const char* name = "";  // Of the operator; a literal.
  SmallVector<Step, 1> steps;
  SmallVector<Temporary, 2> temporaries;
  int64_t arena_bytes = 0;

  // The inputs take the roles after the output's, in order. One may be an empty optional.
  template <class... Inputs>
  Step& add(const Primitive& primitive, const View& output, const Inputs&... inputs) {
    Step& step = steps.emplace_back(primitive, output);
    [[maybe_unused]] size_t role = 0;
    (step.set(++role, inputs), ...);
    return step;
  }

  // A new row-major temporary. Throws if no memory could hold it.
  View temporary(DType dtype, const Dims& shape);

  // After the last step has been added: drops the steps that have no effect, and places the
  // temporaries in the arena.
  void finish();

  // A rough measure of the work, in elements.
  int64_t cost() const;
};

}  // namespace foothill
