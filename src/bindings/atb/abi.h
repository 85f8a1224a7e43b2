// The C++ interface of the vendor's ATB library, as far as torch-npu uses it. The names of what is
// linked, the layouts and the order of virtual functions are fixed by the compiled wheels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "acl/acl_base.h"

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
namespace atb {

using Status = int32_t;

struct TensorDesc {
  int dtype;  // An aclDataType.
  int format;
  std::array<int64_t, 8> sizes;
  uint64_t rank;
};

// It is row-major, and lies either on the device or on the host.
struct Tensor {
  TensorDesc description;
  void* device_data;
  void* host_data;
  uint64_t bytes;
};

template <class T>
struct SVector {
  size_t capacity;
  size_t size;
  std::array<T, 65> storage;
  T* heap;

  std::span<const T> items() const { return {heap != nullptr ? heap : storage.data(), size}; }
};

struct VariantPack {
  SVector<Tensor> inputs;
  SVector<Tensor> outputs;
};
static_assert(sizeof(Tensor) == 104 && sizeof(SVector<Tensor>) == 6784);

class Context {
 public:
  virtual ~Context() = default;
  virtual Status SetExecuteStream(aclrtStream stream) = 0;
  virtual aclrtStream GetExecuteStream() const = 0;
  virtual Status SetAsyncTilingCopyStatus(bool enable) = 0;
  virtual bool GetAsyncTilingCopyStatus() const = 0;
};

class Operation {
 public:
  virtual ~Operation() = default;
  virtual std::string GetName() const = 0;
  virtual Status InferShape(const SVector<TensorDesc>& inputs,
                            SVector<TensorDesc>& outputs) const = 0;
  virtual uint32_t GetInputNum() const = 0;
  virtual uint32_t GetOutputNum() const = 0;
  virtual Status Setup(const VariantPack& pack, uint64_t& workspace_size, Context* context) = 0;
  virtual Status Execute(const VariantPack& pack, uint8_t* workspace, uint64_t workspace_size,
                         Context* context) = 0;
};

class Utils {
 public:
  static uint64_t GetTensorSize(const Tensor& tensor);
};

Status CreateContext(Context** context);
Status DestroyContext(Context* context);
template <class Parameters>
[[gnu::visibility("default")]] Status CreateOperation(const Parameters& parameters,
                                                      Operation** operation);
Status DestroyOperation(Operation* operation);

// Each has only the leading members, which Foothill reads. In every mode, 0 is the plain one.
namespace infer {

struct LinearParam {
  bool transposes_x;
  bool transposes_weight;
  bool has_bias;
  int output_dtype;
  bool accumulates;
};

struct RopeParam {
  int32_t rotary_coefficient;
  int32_t cos_format;
};

struct ReshapeAndCacheParam {
  int compression;
  int caches;  // 1 is the key's alone.
};

struct PagedAttentionParam {
  int32_t heads;
  float scale;
  int32_t key_heads;
  int mask_type;
  bool has_run_status;
  int quantization;
  int output_dtype;
  bool has_quantization_offset;
  int compression;
  int calculation;
  int scale_type;
  int layout;
  uint32_t latent_value_size;
};

struct SelfAttentionParam {
  int quantization;
  int output_dtype;
  int32_t heads;
  int32_t key_heads;
  float query_scale;
  float scale;
  bool has_run_status;
  uint32_t is_mask_triangular;
  int calculation;  // 3 is packed sequences without a cache.
  int kernel_type;
  int clamping;
  float clamp_min;
  float clamp_max;
  int mask_type;
  int caches;
  int scale_type;
  int layout;
  uint32_t latent_value_size;
  int8_t cache_type;
  uint32_t window_size;
};

struct ElewiseParam {
  int kind;  // 17 is quantisation by channel.
};

struct RmsNormParam {};
struct GroupTopkParam {};

}  // namespace infer
}  // namespace atb
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
