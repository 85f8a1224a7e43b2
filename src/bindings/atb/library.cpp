// The entry points of libatb.so. Setup and Execute each build the plan, so an operation has no
// state and any thread may use it.
#include <cstdio>

#include "base/boundary.h"
#include "base/float_mode.h"
#include "bindings/atb/operations.h"
#include "runtime/launch.h"

namespace foothill::atb_binding {
namespace {

using ops::refuse;

constexpr atb::Status kInvalidParameter = 1;

// ATB has no call that gives a message, and torch-npu drops the status of Execute.
template <class Body>
atb::Status reporting(const char* function, const Body& body) {
  if (guarded(function, body) == ACL_SUCCESS) return 0;
  const char* message = take_recent_message();
  std::fprintf(stderr, "foothill: %s\n", message != nullptr ? message : function);
  return kInvalidParameter;
}

DType dtype_of(const atb::Tensor& tensor, const char* name) {
  const std::optional<DType> dtype = from_acl(tensor.description.dtype);
  if (!dtype) refuse("{} has dtype {}, which is no aclDataType", name, tensor.description.dtype);
  return *dtype;
}

Dims shape_of(const atb::Tensor& tensor, const char* name) {
  const atb::TensorDesc& description = tensor.description;
  if (description.rank > description.sizes.size()) {
    refuse("{} has rank {}; at most 8 dimensions are accepted", name, description.rank);
  }
  return Dims(std::span(description.sizes).first(description.rank));
}

class Context final : public atb::Context {
 public:
  atb::Status SetExecuteStream(aclrtStream stream) override {
    stream_ = stream;
    return 0;
  }
  aclrtStream GetExecuteStream() const override { return stream_; }
  atb::Status SetAsyncTilingCopyStatus(bool enable) override {
    copies_tiling_asynchronously_ = enable;
    return 0;
  }
  bool GetAsyncTilingCopyStatus() const override { return copies_tiling_asynchronously_; }

 private:
  std::atomic<aclrtStream> stream_{nullptr};
  std::atomic<bool> copies_tiling_asynchronously_{false};
};

class Operation final : public atb::Operation {
 public:
  explicit Operation(Recipe recipe) : recipe_(std::move(recipe)) {}

  std::string GetName() const override { return recipe_.name; }
  uint32_t GetInputNum() const override { return recipe_.input_count; }
  uint32_t GetOutputNum() const override { return recipe_.output_count; }

  atb::Status InferShape(const atb::SVector<atb::TensorDesc>& /*inputs*/,
                         atb::SVector<atb::TensorDesc>& /*outputs*/) const override {
    return reporting(recipe_.name, [] { refuse("Foothill lacks InferShape"); });
  }

  atb::Status Setup(const atb::VariantPack& tensors, uint64_t& workspace_size,
                    atb::Context* /*context*/) override {
    return reporting(recipe_.name, [&] {
      Pack pack(tensors);
      const Plan plan = plan_for(tensors, pack);
      workspace_size = is_observed() ? workspace_wanted(plan) : 0;
    });
  }

  atb::Status Execute(const atb::VariantPack& tensors, uint8_t* workspace, uint64_t workspace_size,
                      atb::Context* context) override {
    return reporting(recipe_.name, [&] {
      Pack pack(tensors);
      const Plan plan = plan_for(tensors, pack);
      launch(plan, pack.arguments(), {reinterpret_cast<std::byte*>(workspace), workspace_size},
             required("context", context).GetExecuteStream());
    });
  }

 private:
  Plan plan_for(const atb::VariantPack& tensors, Pack& pack) const {
    if (tensors.inputs.size != recipe_.input_count ||
        tensors.outputs.size != recipe_.output_count) {
      refuse("it has {} inputs and {} outputs; it takes {} and {}", tensors.inputs.size,
             tensors.outputs.size, recipe_.input_count, recipe_.output_count);
    }
    const StandardFloatMode mode;
    Plan plan;
    plan.name = recipe_.name;
    recipe_.plan(ops::PlanBuilder(plan), pack);
    plan.finish();
    return plan;
  }

  Recipe recipe_;
};

}  // namespace

ops::Tensor Pack::add(const atb::Tensor& tensor, const char* name, DTypeSet dtypes, bool is_input,
                      bool is_output) {
  const Dims shape = shape_of(tensor, name);
  const int64_t count = ops::checked_count(shape, name);
  ops::Tensor result(name, dtype_of(tensor, name), static_cast<uint32_t>(arguments_.size()), 0,
                     Layout::row_major(shape));
  ops::require_dtype(result, dtypes);
  if (tensor.description.format == ACL_FORMAT_FRACTAL_NZ) {
    refuse("{} has the format FRACTAL_NZ; Foothill lacks that mode", name);
  }
  if (tensor.device_data == nullptr && count > 0) refuse("{} must be on the device", name);
  arguments_.emplace_back(name, is_input, is_output, result.dtype,
                          static_cast<std::byte*>(tensor.device_data),
                          Range{0, count * size_of(result.dtype)});
  return result;
}

ops::Tensor Pack::input(size_t position, const char* name, DTypeSet dtypes) {
  return add(pack_.inputs.items()[position], name, dtypes, true, false);
}

ops::Tensor Pack::output(size_t position, const char* name, DTypeSet dtypes) {
  return add(pack_.outputs.items()[position], name, dtypes, false, true);
}

ops::Tensor Pack::updated(size_t position, size_t input_position, const char* name,
                          DTypeSet dtypes) {
  const atb::Tensor& tensor = pack_.outputs.items()[position];
  if (tensor.device_data != pack_.inputs.items()[input_position].device_data) {
    refuse("{} changes in place, so output {} must be input {}", name, position, input_position);
  }
  return add(tensor, name, dtypes, true, true);
}

std::span<const int32_t> Pack::lengths(size_t position, const char* name) const {
  const atb::Tensor& tensor = pack_.inputs.items()[position];
  const Dims shape = shape_of(tensor, name);
  if (dtype_of(tensor, name) != DType::kI32 || shape.size() != 1 ||
      (tensor.host_data == nullptr && shape[0] != 0)) {
    refuse("{} must be an int32 vector on the host", name);
  }
  return {static_cast<const int32_t*>(tensor.host_data),
          static_cast<size_t>(ops::checked_count(shape, name))};
}

}  // namespace foothill::atb_binding

namespace atb {

using namespace foothill;

uint64_t Utils::GetTensorSize(const Tensor& tensor) {
  uint64_t bytes = 0;
  guarded("atb::Utils::GetTensorSize", [&] {
    bytes = ops::checked_count(atb_binding::shape_of(tensor, "tensor"), "tensor") *
            size_of(atb_binding::dtype_of(tensor, "tensor"));
  });
  return bytes;
}

Status CreateContext(Context** context) {
  return atb_binding::reporting("atb::CreateContext", [&] {
    Context*& result = required("context", context);
    result = new atb_binding::Context;
  });
}

Status DestroyContext(Context* context) {
  delete context;
  return 0;
}

template <class Parameters>
Status CreateOperation(const Parameters& parameters, Operation** operation) {
  return atb_binding::reporting("atb::CreateOperation", [&] {
    Operation*& result = required("operation", operation);
    result = new atb_binding::Operation(atb_binding::recipe_for(parameters));
  });
}

template Status CreateOperation(const infer::LinearParam&, Operation**);
template Status CreateOperation(const infer::RopeParam&, Operation**);
template Status CreateOperation(const infer::ReshapeAndCacheParam&, Operation**);
template Status CreateOperation(const infer::PagedAttentionParam&, Operation**);
template Status CreateOperation(const infer::SelfAttentionParam&, Operation**);
template Status CreateOperation(const infer::ElewiseParam&, Operation**);
template Status CreateOperation(const infer::RmsNormParam&, Operation**);
template Status CreateOperation(const infer::GroupTopkParam&, Operation**);

Status DestroyOperation(Operation* operation) {
  delete operation;
  return 0;
}

}  // namespace atb
