#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string>

#include "base/dtype.h"

namespace foothill {

// One value of any element type.
class Scalar {
 public:
  Scalar() = default;
  Scalar(DType dtype, const void* element);

  template <class T>
  static Scalar of(T value) {
    return {kDTypeOf<T>, &value};
  }

  DType dtype() const { return dtype_; }
  const std::byte* data() const { return element_.data(); }

  // Both convert as `cast` does.
  Scalar to(DType dtype) const;
  template <class T>
  T as() const {
    T value;
    std::memcpy(&value, (dtype_ == kDTypeOf<T> ? *this : to(kDTypeOf<T>)).data(), sizeof value);
    return value;
  }

  // Whether PyTorch would convert the value to `dtype` without reporting an overflow.
  bool fits(DType dtype) const;
  // Whether it has no fraction, and fits.
  bool is_whole_within(DType dtype) const;

 private:
  alignas(double) std::array<std::byte, kMaxElementSize> element_{};
  DType dtype_ = DType::kBool;
};

std::string to_string(const Scalar& scalar);

}  // namespace foothill
