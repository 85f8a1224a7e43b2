// A loop for operators that treat each row on its own.
#pragma once

#include <utility>
#include <vector>

#include "ops/common/plan_builder.h"

namespace foothill::ops {

// The first `batch_rank` dimensions of the outputs and the inputs number the rows. The body gets
// `shared` whole, after the inputs. It runs even if the first output is empty, since an empty row
// still has statistics.
inline void for_each_row_range(PlanBuilder builder, size_t batch_rank,
                               const std::vector<View>& outputs, std::vector<View> inputs,
                               const std::vector<View>& shared, PlanBuilder::Body body) {
  if (batch_rank == 0 || outputs.front().count() == 0) {
    inputs.insert(inputs.end(), shared.begin(), shared.end());
    return body(builder, outputs, inputs);
  }
  const size_t dim = longest_dim(outputs.front().shape(), batch_rank);
  std::vector<PlanBuilder::Items> written;
  std::vector<PlanBuilder::Items> read;
  written.reserve(outputs.size());
  read.reserve(inputs.size() + shared.size());
  for (const View& view : outputs) written.push_back({view, dim});
  for (const View& view : inputs) read.push_back({view, dim});
  for (const View& view : shared) read.push_back({view, std::nullopt});
  builder.for_each_range(written, read, std::move(body));
}

}  // namespace foothill::ops
