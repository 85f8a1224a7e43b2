// What each of ATB's operations does, as a planner.
#pragma once

#include <functional>

#include "bindings/atb/abi.h"
#include "ops/common/checks.h"
#include "plan/argument.h"

namespace foothill::atb_binding {

// Hands a call's tensors to its planner, and gathers them as the plan's arguments.
class Pack {
 public:
  explicit Pack(const atb::VariantPack& pack) : pack_(pack) {}

  ops::Tensor input(size_t position, const char* name, DTypeSet dtypes);
  ops::Tensor output(size_t position, const char* name, DTypeSet dtypes);
  // An output that must also be the input at that position.
  ops::Tensor updated(size_t position, size_t input_position, const char* name, DTypeSet dtypes);
  // An i32 vector on the host.
  std::span<const int32_t> lengths(size_t position, const char* name) const;

  const Arguments& arguments() const { return arguments_; }

 private:
  ops::Tensor add(const atb::Tensor& tensor, const char* name, DTypeSet dtypes, bool is_input,
                  bool is_output);

  const atb::VariantPack& pack_;
  Arguments arguments_;
};

struct Recipe {
  const char* name;
  uint32_t input_count;
  uint32_t output_count;
  std::function<void(ops::PlanBuilder, Pack&)> plan;
};

// These throw for a mode that Foothill lacks.
Recipe recipe_for(const atb::infer::LinearParam& linear);
Recipe recipe_for(const atb::infer::RopeParam& rope);
Recipe recipe_for(const atb::infer::ReshapeAndCacheParam& cache);
Recipe recipe_for(const atb::infer::PagedAttentionParam& attention);
Recipe recipe_for(const atb::infer::SelfAttentionParam& attention);
Recipe recipe_for(const atb::infer::ElewiseParam& elementwise);
Recipe recipe_for(const atb::infer::RmsNormParam& norm);
Recipe recipe_for(const atb::infer::GroupTopkParam& top_k);

}  // namespace foothill::atb_binding
