// Operands as kernels see them. Their dtypes are known only at run time, so that one kernel serves
// all that are computed alike.
#pragma once

#include <array>

#include "backend/cuda/kernels/elements.cuh"
#include "plan/operand.h"

namespace foothill::cuda {

// What a thread moves at once: 16 bytes of floats.
inline constexpr int kQuad = 4;
template <class T>
using Quad = std::array<T, kQuad>;

template <class T>
__device__ bool is_packet(const T* first, int64_t step, int size) {
  return step == 1 && size == kQuad &&
         reinterpret_cast<uintptr_t>(first) % alignof(Packet<T, kQuad>) == 0;
}

// The first `size` elements are read, and the others are 0.
template <class T, class Stored>
__device__ Quad<T> load_quad(const Stored* first, int64_t step, int size) {
  Quad<T> quad{};
  if (is_packet(first, step, size)) {
    const auto packet = *reinterpret_cast<const Packet<Stored, kQuad>*>(first);
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) quad[i] = math::convert<T>(packet[i]);
    return quad;
  }
  FOOTHILL_UNROLL
  for (int i = 0; i < kQuad; ++i) {
    if (i < size) quad[i] = math::convert<T>(first[i * step]);
  }
  return quad;
}

template <class Stored, class T>
__device__ void store_quad(Stored* first, int64_t step, int size, const Quad<T>& quad) {
  if (is_packet(first, step, size)) {
    Packet<Stored, kQuad> packet{};
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) packet.set(i, math::convert<Stored>(quad[i]));
    *reinterpret_cast<Packet<Stored, kQuad>*>(first) = packet;
    return;
  }
  FOOTHILL_UNROLL
  for (int i = 0; i < kQuad; ++i) {
    if (i < size) first[i * step] = math::convert<Stored>(quad[i]);
  }
}

// An operand's memory. One that is absent converts to false.
class Elements {
 public:
  Elements() = default;
  explicit Elements(const Operand& operand)
      : data_(operand.data),
        dtype_(operand.dtype),
        size_(operand ? static_cast<int>(size_of(operand.dtype)) : 0) {}

  __host__ __device__ explicit operator bool() const { return size_ != 0; }

  template <class T>
  __device__ T read(int64_t offset) const {
    T value{};
    const bool is_usual =
        visit_usual<T>(offset, [&](const auto* stored) { value = math::convert<T>(*stored); });
    return is_usual ? value : load_as<T>(data_ + offset * size_, dtype_, 0);
  }

  template <class T>
  __device__ void write(int64_t offset, T value) const {
    const bool is_usual = visit_usual<T>(
        offset, [&]<class Stored>(Stored* stored) { *stored = math::convert<Stored>(value); });
    if (!is_usual) store_as(data_ + offset * size_, dtype_, 0, value);
  }

  template <class T>
  __device__ Quad<T> read(int64_t offset, int64_t step, int size) const {
    Quad<T> quad{};
    if (visit_usual<T>(offset,
                       [&](const auto* first) { quad = load_quad<T>(first, step, size); })) {
      return quad;
    }
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      if (i < size) quad[i] = load_as<T>(data_ + (offset + i * step) * size_, dtype_, 0);
    }
    return quad;
  }

  template <class T>
  __device__ void write(int64_t offset, int64_t step, int size, const Quad<T>& quad) const {
    if (visit_usual<T>(offset, [&](auto* first) { store_quad(first, step, size, quad); })) return;
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      if (i < size) store_as(data_ + (offset + i * step) * size_, dtype_, 0, quad[i]);
    }
  }

 private:
  // Calls visit(a pointer to the element) for the dtypes that are worth inline code for a T.
  template <class T, class Visit>
  __device__ bool visit_usual(int64_t offset, const Visit& visit) const {
    if constexpr (std::is_floating_point_v<T>) {
      return visit_if<float>(offset, visit) || visit_if<BFloat16>(offset, visit) ||
             visit_if<Half>(offset, visit) || (sizeof(T) == 8 && visit_if<T>(offset, visit));
    } else if constexpr (std::is_integral_v<T>) {
      return visit_if<int32_t>(offset, visit) || visit_if<int8_t>(offset, visit) ||
             (sizeof(T) == 8 && visit_if<T>(offset, visit));
    } else {
      return false;
    }
  }

  template <class Stored, class Visit>
  __device__ bool visit_if(int64_t offset, const Visit& visit) const {
    if (dtype_ != kDTypeOf<Stored>) return false;
    visit(reinterpret_cast<Stored*>(data_) + offset);
    return true;
  }

  std::byte* data_ = nullptr;
  DType dtype_ = DType::kF32;
  int size_ = 0;
};

template <size_t Rank>
using Coordinates = std::array<int64_t, Rank>;

// An operand whose rank the primitive fixes.
template <size_t Rank>
struct Tensor {
  Tensor() = default;
  explicit Tensor(const Operand& operand) : elements(operand) {
    if (!operand) return;
    std::ranges::copy(operand.shape(), shape.begin());
    std::ranges::copy(*operand.strides(), strides.begin());
  }

  __host__ __device__ explicit operator bool() const { return static_cast<bool>(elements); }

  __device__ int64_t offset(const Coordinates<Rank>& at) const {
    int64_t sum = 0;
    FOOTHILL_UNROLL
    for (size_t d = 0; d < Rank; ++d) sum += at[d] * strides[d];
    return sum;
  }

  template <class T>
  __device__ T read(const Coordinates<Rank>& at) const {
    return elements.read<T>(offset(at));
  }

  template <class T>
  __device__ void write(const Coordinates<Rank>& at, T value) const {
    elements.write(offset(at), value);
  }

  // From an element on along dimension `Dim`, as far as that goes.
  template <class T, size_t Dim = Rank - 1>
  __device__ Quad<T> read_quad(const Coordinates<Rank>& at) const {
    const int size = quad_size(shape[Dim] - at[Dim]);
    return size > 0 ? elements.read<T>(offset(at), strides[Dim], size) : Quad<T>{};
  }

  template <class T>
  __device__ void write_quad(const Coordinates<Rank>& at, const Quad<T>& quad) const {
    const int size = quad_size(shape[Rank - 1] - at[Rank - 1]);
    if (size > 0) elements.write(offset(at), strides[Rank - 1], size, quad);
  }

  __device__ static int quad_size(int64_t left) {
    return left < kQuad ? (left > 0 ? static_cast<int>(left) : 0) : kQuad;
  }

  Elements elements;
  Coordinates<Rank> shape{};
  Coordinates<Rank> strides{};
};

// Calls visit(std::type_identity<T>) with the type in which floats of this dtype are computed.
template <class Visit>
void visit_computed(DType dtype, const Visit& visit) {
  dtype == DType::kF64 ? visit(std::type_identity<double>()) : visit(std::type_identity<float>());
}

// The same with the widest type of a real dtype's kind. The upper half of u64's values wrap.
template <class Visit>
void visit_widest(DType dtype, const Visit& visit) {
  kFloats.contains(dtype) ? visit(std::type_identity<double>())
                          : visit(std::type_identity<int64_t>());
}

template <class T>
__device__ bool is_nan_value(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

}  // namespace foothill::cuda
