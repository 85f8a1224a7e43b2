#include "base/dtype.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"

namespace foothill {
namespace {

struct Naming {
  aclDataType acl_type;
  const char* name;
};

// In the order of DType.
constexpr auto kNamings = std::to_array<Naming>({
    {ACL_BOOL, "bool"},
    {ACL_UINT8, "uint8"},
    {ACL_INT8, "int8"},
    {ACL_UINT16, "uint16"},
    {ACL_INT16, "int16"},
    {ACL_UINT32, "uint32"},
    {ACL_INT32, "int32"},
    {ACL_UINT64, "uint64"},
    {ACL_INT64, "int64"},
    {ACL_FLOAT16, "float16"},
    {ACL_BF16, "bfloat16"},
    {ACL_FLOAT, "float32"},
    {ACL_DOUBLE, "float64"},
    {ACL_COMPLEX64, "complex64"},
    {ACL_COMPLEX128, "complex128"},
    {ACL_COMPLEX32, "complex32"},
    {ACL_INT4, "int4"},
    {ACL_UINT1, "uint1"},
    {ACL_STRING, "string"},
    {ACL_HIFLOAT8, "hifloat8"},
    {ACL_FLOAT8_E5M2, "float8_e5m2"},
    {ACL_FLOAT8_E4M3FN, "float8_e4m3fn"},
    {ACL_FLOAT8_E8M0, "float8_e8m0"},
    {ACL_FLOAT6_E3M2, "float6_e3m2"},
    {ACL_FLOAT6_E2M3, "float6_e2m3"},
    {ACL_FLOAT4_E2M1, "float4_e2m1"},
    {ACL_FLOAT4_E1M2, "float4_e1m2"},
});
static_assert(kNamings.size() == ordinal(DType::kF4E1M2) + 1);

constexpr auto kByAclType = [] {
  std::array<std::optional<DType>, ACL_FLOAT4_E1M2 + 1> table{};
  for (size_t i = 0; i < kNamings.size(); ++i) table[kNamings[i].acl_type] = static_cast<DType>(i);
  return table;
}();

}  // namespace

const char* name(DType dtype) { return kNamings[ordinal(dtype)].name; }

std::vector<const char*> names(DTypeSet dtypes) {
  std::vector<const char*> members;
  for (size_t i = 0; i < kNamings.size(); ++i) {
    if (dtypes.contains(static_cast<DType>(i))) members.push_back(kNamings[i].name);
  }
  return members;
}

std::string to_string(DTypeSet dtypes) { return alternatives(names(dtypes)); }

aclDataType to_acl(DType dtype) { return kNamings[ordinal(dtype)].acl_type; }

std::optional<DType> from_acl(int acl_type) {
  if (acl_type < 0 || acl_type >= std::ssize(kByAclType)) return std::nullopt;
  return kByAclType[acl_type];
}

std::optional<DType> promote(DType a, DType b) {
  if (a == b) return a;
  // DType is ordered by category and then by width, so the later type wins but for a few pairs.
  const auto [low, high] = std::minmax(a, b);
  if (kWideUnsigned.contains(low) || kWideUnsigned.contains(high)) {
    return kFloats.contains(high) ? std::optional(high) : std::nullopt;
  }
  if (low == DType::kU8 && high == DType::kI8) return DType::kI16;
  if (low == DType::kF16 && high == DType::kBF16) return DType::kF32;
  if (low == DType::kF64 && high == DType::kC64) return DType::kC128;
  return high;
}

DType promote_with_scalar(DType tensor, DType scalar) {
  if (category(scalar) <= category(tensor)) return tensor;
  switch (category(scalar)) {
    case Category::kInteger: return DType::kI64;
    case Category::kFloat: return DType::kF32;
    default: return tensor == DType::kF64 ? DType::kC128 : DType::kC64;
  }
}

}  // namespace foothill
