// A tensor in a private format. Planners work on a strided temporary in its place.
#pragma once

#include "base/formats.h"
#include "ops/common/plan_builder.h"

namespace foothill::ops {

class Blocked {
 public:
  // `storage` is the argument's first element.
  Blocked(PlanBuilder builder, const Blocking& blocking, const View& storage);

  // The temporary, in any shape that only adds or splits the blocking's dimensions.
  View elements(const Dims& shape) const;

  // Copies the storage into the temporary.
  void load(PlanBuilder builder) const;
  // For an output that is not loaded: an NPU's kernels rely on zeros in the padding.
  void clear_padding(PlanBuilder builder) const;
  // The step that copies the temporary into the storage.
  Step store() const;

 private:
  Dims sizes_;
  View padded_;
  // The same elements in the storage's order, as bits.
  View in_temporary_;
  View in_storage_;
};

// Whether the format only names the dimensions of strided data.
bool is_plain_format(int format);

// The elements as unsigned integers of their size, which any dtype can be copied as.
View as_bits(View view);

// A flag may switch an output off. The temporary in its place must then not be copied to it.
bool writes_temporary(const Plan& plan, uint32_t slot);

}  // namespace foothill::ops
