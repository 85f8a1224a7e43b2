// The arguments of the operator interface that came before aclnn.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "acl/acl.h"
#include "base/layout.h"
#include "base/scalar.h"

namespace foothill {

struct LegacyTensor {
  int dtype;
  int format;
  Dims shape;
  int stored_format = format;
  Dims stored_shape = shape;
  bool is_on_host = false;
  std::optional<std::vector<std::byte>> constant = std::nullopt;  // It replaces the buffer.
  std::string name = {};
};

struct DataBuffer {
  void* data;
  size_t size;
};

// A number is a list of one. A list of lists is joined.
using Attribute = std::variant<std::vector<Scalar>, std::string>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

// These throw unless the handle is live.
LegacyTensor& tensor_of(const aclTensorDesc* desc);
const DataBuffer& buffer_of(const aclDataBuffer* buffer);
const Attributes& attributes_of(const aclopAttr* attr);

struct LegacyArgument {
  LegacyTensor* tensor;
  DataBuffer buffer;
};

struct LegacyCall {
  const char* type;
  std::span<const LegacyArgument> inputs;
  std::span<const LegacyArgument> outputs;
  const Attributes& attributes;
  aclrtStream stream;
  // If set, it waits for the stream, and outputs whose size depends on the data then get their
  // shape.
  void (*synchronize)(aclrtStream stream);
};

// The planners are in libopapi.so, which exports this.
using RunLegacyOperator = void(const LegacyCall& call);

}  // namespace foothill
