// Element types at run time: sizes, sets, promotion and dispatch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "acl/acl_base.h"
#include "base/element.h"

namespace foothill {

// The types that kernels can compute with come first, in the order of ElementTypes. The rest can
// be described, and operators refuse them by name.
enum class DType : uint8_t {
  // clang-format off
  kBool, kU8, kI8, kU16, kI16, kU32, kI32, kU64, kI64, kF16, kBF16, kF32, kF64, kC64, kC128,
  kC32, kI4, kU1, kString, kHiF8, kF8E5M2, kF8E4M3, kF8E8M0, kF6E3M2, kF6E2M3, kF4E2M1, kF4E1M2,
  // clang-format on
};

using ElementTypes =
    std::tuple<Bool, uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t, int64_t, Half,
               BFloat16, float, double, Complex<float>, Complex<double>>;

inline constexpr size_t kElementTypeCount = std::tuple_size_v<ElementTypes>;
inline constexpr size_t kMaxElementSize = sizeof(Complex<double>);

constexpr size_t ordinal(DType dtype) { return static_cast<size_t>(dtype); }

// The walks over ElementTypes. They are no lambdas, since nvcc crashes on those.
template <class Types>
struct TypeWalk;

template <class... T>
struct TypeWalk<std::tuple<T...>> {
  template <class U>
  static constexpr size_t position_of() {
    size_t position = 0;
    static_cast<void>(((std::is_same_v<U, T> || (++position, false)) || ...));
    return position;
  }

  template <class U>
  static constexpr size_t kPosition = position_of<U>();

  template <class Visitor>
  static constexpr void visit_all(const Visitor& visitor) {
    (visitor(std::type_identity<T>{}), ...);
  }

  // The first match ends the chain, which lets the compiler make a jump table of it.
  template <class Visitor>
  static constexpr void visit(size_t position, const Visitor& visitor) {
    static_cast<void>(
        ((position == kPosition<T> && (visitor(std::type_identity<T>{}), true)) || ...));
  }
};

template <class T>
inline constexpr auto kDTypeOf = static_cast<DType>(TypeWalk<ElementTypes>::kPosition<T>);

// Calls visitor(std::type_identity<T>{}) for every element type T.
template <class Visitor>
constexpr void for_each_element_type(const Visitor& visitor) {
  TypeWalk<ElementTypes>::visit_all(visitor);
}

// Calls visitor(std::type_identity<T>{}) for the element type T of `dtype`.
template <class Visitor>
constexpr void visit_element_type(DType dtype, const Visitor& visitor) {
  TypeWalk<ElementTypes>::visit(ordinal(dtype), visitor);
}

class DTypeSet {
 public:
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits_ |= 1U << ordinal(dtype);
  }

  constexpr bool contains(DType dtype) const { return ((bits_ >> ordinal(dtype)) & 1U) != 0; }

  friend constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) {
    a.bits_ |= b.bits_;
    return a;
  }

 private:
  uint32_t bits_ = 0;
};

template <DType... Members>
inline constexpr DTypeSet kDTypes(std::initializer_list<DType>{Members...});

inline constexpr DTypeSet kBoolType{DType::kBool};
inline constexpr DTypeSet kIndexTypes{DType::kI32, DType::kI64};
inline constexpr DTypeSet kCommonIntegers =
    kIndexTypes | DTypeSet{DType::kU8, DType::kI8, DType::kI16};
inline constexpr DTypeSet kWideUnsigned{DType::kU16, DType::kU32, DType::kU64};
inline constexpr DTypeSet kIntegers = kCommonIntegers | kWideUnsigned;
inline constexpr DTypeSet kFloat16Types{DType::kF16, DType::kBF16};
inline constexpr DTypeSet kFloatsUpTo32 = kFloat16Types | DTypeSet{DType::kF32};
inline constexpr DTypeSet kFloats = kFloatsUpTo32 | DTypeSet{DType::kF64};
inline constexpr DTypeSet kComplexTypes{DType::kC64, DType::kC128};
inline constexpr DTypeSet kRealTypes = kBoolType | kIntegers | kFloats;
inline constexpr DTypeSet kElementTypes = kRealTypes | kComplexTypes;

enum class Category : uint8_t { kBool, kInteger, kFloat, kComplex };

constexpr Category category(DType dtype) {
  if (dtype == DType::kBool) return Category::kBool;
  if (kIntegers.contains(dtype)) return Category::kInteger;
  return kFloats.contains(dtype) ? Category::kFloat : Category::kComplex;
}

// Whether a result of type `from` may be stored in an output of type `to`.
constexpr bool can_cast(DType from, DType to) { return category(from) <= category(to); }

inline constexpr auto kDTypeSizes = [] {
  std::array<uint8_t, ordinal(DType::kF4E1M2) + 1> sizes{};
  sizes.fill(1);
  for_each_element_type(
      [&]<class T>(std::type_identity<T>) { sizes[ordinal(kDTypeOf<T>)] = sizeof(T); });
  sizes[ordinal(DType::kC32)] = 2 * sizeof(Half);
  sizes[ordinal(DType::kString)] = 0;
  return sizes;
}();

// Bytes per element, rounded up for types narrower than a byte.
constexpr int64_t size_of(DType dtype) { return kDTypeSizes[ordinal(dtype)]; }

constexpr int64_t alignment_of(DType dtype) {
  return kComplexTypes.contains(dtype) ? size_of(dtype) / 2 : size_of(dtype);
}

// The type in which elements stored as `dtype` are computed.
constexpr DType computed(DType dtype) {
  return kFloat16Types.contains(dtype) ? DType::kF32 : dtype;
}

const char* name(DType dtype);
std::vector<const char*> names(DTypeSet dtypes);
std::string to_string(DTypeSet dtypes);

aclDataType to_acl(DType dtype);
std::optional<DType> from_acl(int acl_type);

// PyTorch's table for two tensors, or nothing where that has no entry.
std::optional<DType> promote(DType a, DType b);

// A scalar is weak: it raises only the category.
DType promote_with_scalar(DType tensor, DType scalar);

}  // namespace foothill
