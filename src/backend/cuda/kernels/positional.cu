// The primitives in which an element's value depends on its coordinates.
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/rows.cuh"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace {

template <class T>
struct CountUp {
  Elements out;
  T start;
  T step;

  __device__ void operator()(const Place<1>& place) const {
    using math::Combine;
    Quad<T> values{};
    place.for_each([&](int i) {
      const T distance =
          math::combine<Combine::kMultiply>(static_cast<T>(place.position + i), step);
      values[i] = math::combine<Combine::kAdd>(start, distance);
    });
    place.write(out, 0, values);
  }
};

template <class T>
struct KeepTriangle {
  enum : uint8_t { kOut, kSource, kDiagonal };

  Triangle triangle;
  T* out;
  const T* source;

  __device__ void operator()(const Place<3>& place) const {
    Quad<T> quad = load_quad<T>(source + place.offsets[kSource], place.steps[kSource], place.size);
    place.for_each([&](int i) {
      const int64_t diagonal = place.offset(kDiagonal, i);
      if (triangle.upper ? diagonal < triangle.diagonal : diagonal > triangle.diagonal)
        quad[i] = {};
    });
    store_quad(out + place.offsets[kOut], place.steps[kOut], place.size, quad);
  }
};

// A thread has both members of its pairs, so the output may be the input.
struct TurnPairs {
  using enum Rotate::Role;

  std::array<Elements, 4> elements;
  std::array<int64_t, 4> distances;  // From a pair's first member to its second.

  __device__ void operator()(const Place<4>& first) const {
    Place<4> second = first;
    FOOTHILL_UNROLL
    for (size_t k = 0; k < 4; ++k) second.offsets[k] += distances[k];
    const Quad<float> a = first.read<float>(elements[kX], kX);
    const Quad<float> b = second.read<float>(elements[kX], kX);
    store(first, a, b, -1);
    store(second, b, a, 1);
  }

  __device__ void store(const Place<4>& place, Quad<float> x, const Quad<float>& partners,
                        float sign) const {
    const Quad<float> cos = place.read<float>(elements[kCos], kCos);
    const Quad<float> sin = place.read<float>(elements[kSin], kSin);
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) x[i] = x[i] * cos[i] + sign * partners[i] * sin[i];
    place.write(elements[kOut], kOut, x);
  }
};

}  // namespace

void run(const Machine& machine, const Iota& iota, Operands operands) {
  const Operand& out = operands[Iota::kOut];
  visit_widest(iota.start.dtype(), [&]<class T>(std::type_identity<T>) {
    for_each_quad<1>(machine, nest_over(out.shape(), Order::kRowMajor, {*out.strides()}),
                     CountUp<T>{Elements(out), iota.start.as<T>(), iota.step.as<T>()});
  });
}

void run(const Machine& machine, const Literal& literal, Operands operands) {
  const Operand& out = operands[Literal::kOut];
  const Scratch values(machine, std::as_bytes(std::span(*literal.values)));
  const Layout dense = Layout::row_major(out.shape());
  copy_operand(machine, out, {values.data(), DType::kI64, &dense});
}

void run(const Machine& machine, const Triangle& triangle, Operands operands) {
  const Operand& out = operands[Triangle::kOut];
  const Operand& source = operands[Triangle::kSource];
  Dims diagonal(out.rank() - 2, 0);
  diagonal.append(Dims{-1, 1});
  const Axes axes =
      nest_over(out.shape(), Order::kOfMemory, {*out.strides(), *source.strides(), diagonal});
  visit_among<kMovedTypes>(moved_as(out.dtype), [&]<class T>(std::type_identity<T>) {
    for_each_quad<3>(machine, axes,
                     KeepTriangle<T>{triangle, reinterpret_cast<T*>(out.data),
                                     reinterpret_cast<const T*>(source.data)});
  });
}

void run(const Machine& machine, const Rotate& rotate, Operands operands) {
  Dims pairs = operands[Rotate::kOut].shape();
  pairs.back() /= 2;
  TurnPairs turn{};
  std::array<Dims, 4> strides;
  for (size_t k = 0; k < strides.size(); ++k) {
    strides[k] = *operands[k].strides();
    turn.elements[k] = Elements(operands[k]);
    turn.distances[k] = strides[k].back() * (rotate.interleaved ? 1 : pairs.back());
    if (rotate.interleaved) strides[k].back() *= 2;
  }
  for_each_quad<4>(
      machine, nest_over(pairs, Order::kOfMemory, {strides[0], strides[1], strides[2], strides[3]}),
      turn);
}

}  // namespace foothill::cuda
