// Pooling, resampling and the adding up of windows. Each thread collects one element of the output.
#include <numeric>
#include <vector>

#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/locator.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/nests.h"
#include "backend/cuda/temporary.h"
#include "math/lanes.h"

namespace foothill::cuda {
namespace {

template <class T>
struct PoolWindows {
  static constexpr int kEnoughBlocks = 3;

  // The part of a window that lies inside the source, along one dimension.
  struct Taps {
    int64_t first;
    int64_t end;
    int64_t step;
    int64_t weight;  // In a mean's divisor.
  };

  Pool pool;
  Tensor<5> out;
  Tensor<5> source;
  Tensor<5> positions;

  template <size_t Dim>
  __device__ Taps taps(const Coordinates<5>& at) const {
    const int64_t length = source.shape[2 + Dim];
    const int64_t window = at[2 + Dim];
    if (pool.is_adaptive) {
      const int64_t first = floor_div(window * length, out.shape[2 + Dim]);
      const int64_t end = ceil_div((window + 1) * length, out.shape[2 + Dim]);
      return {first, end, 1, end - first};
    }
    const int64_t size = pool.size[Dim];
    const int64_t padding = pool.window.padding[Dim];
    const int64_t step = pool.window.dilation[Dim];
    const int64_t start = window * pool.window.stride[Dim] - padding;
    const int64_t skipped = ceil_div(-start, step);
    const int64_t count = std::min(size, ceil_div(length - start, step)) - skipped;
    if (count <= 0) return {0, 0, 1, 0};
    const bool counts_padding = pool.kind == Pool::Kind::kMeanWithPadding;
    return {start + skipped * step, start + (skipped + count) * step, step,
            counts_padding ? std::min(size, length + padding - start) : count};
  }

  __device__ void operator()(const Coordinates<5>& at) const {
    const Taps planes = taps<0>(at);
    const Taps rows = taps<1>(at);
    const Taps columns = taps<2>(at);
    const auto position_of = [&](int64_t d, int64_t h, int64_t w) {
      return (d * source.shape[3] + h) * source.shape[4] + w;
    };
    const bool finds_max = pool.kind == Pool::Kind::kMax;
    T total = finds_max ? -math::kInfinity<T> : 0;
    int64_t position = position_of(planes.first, rows.first, columns.first);
    for (int64_t d = planes.first; d < planes.end; d += planes.step) {
      for (int64_t h = rows.first; h < rows.end; h += rows.step) {
        for (int64_t w = columns.first; w < columns.end; w += columns.step) {
          const T x = source.read<T>({at[0], at[1], d, h, w});
          if (!finds_max) {
            total += x;
          } else if (x > total || is_nan_value(x)) {
            // As in PyTorch, the first of equals wins, or the last NaN.
            total = x;
            position = position_of(d, h, w);
          }
        }
      }
    }
    const int64_t divisor =
        pool.divisor != 0 ? pool.divisor : planes.weight * rows.weight * columns.weight;
    // As in PyTorch, a mean is never -0.
    out.write(at, finds_max ? total : total / static_cast<T>(divisor) + 0);
    if (positions) positions.write(at, position);
  }
};

// An output's elements, each with its position along one dimension and the source's line there.
struct AlongLines {
  AlongLines(const Operand& to, const Operand& from, size_t dim)
      : out(to), source(from), step(from.stride(dim)) {
    Dims lines = *from.strides();
    lines[dim] = 0;
    Dims positions(dim + 1, 0);
    positions[dim] = 1;
    elements =
        Locator<3>(nest_over(to.shape(), Order::kOfMemory, {*to.strides(), lines, positions}));
  }

  Elements out;
  Elements source;
  int64_t step;
  Locator<3> elements;
};

template <class T>
struct AddWindows : AlongLines {
  using Divisor = OverlapAdd::Divisor;

  OverlapAdd overlap;
  int64_t length;
  int64_t windows;
  int64_t taps;
  int64_t tap_step;

  // It goes through the windows or the taps, whichever lie further apart.
  __device__ void operator()(int64_t item) const {
    const auto [target, line, position] = elements.offsets(item);
    const int64_t padded = position + overlap.padding;
    const bool by_windows = overlap.stride >= overlap.dilation;
    const int64_t stride = by_windows ? overlap.stride : overlap.dilation;
    const int64_t fine = by_windows ? overlap.dilation : overlap.stride;
    const int64_t reach = ((by_windows ? taps : windows) - 1) * fine;
    const int64_t end = std::min(by_windows ? windows : taps, floor_div(padded, stride) + 1);
    T sum = 0;
    for (int64_t outer = ceil_div(padded - reach, stride); outer < end; ++outer) {
      const int64_t inner = floor_div(padded - outer * stride, fine);
      if (outer * stride + inner * fine != padded) continue;
      const int64_t window = by_windows ? outer : inner;
      const T term = source.read<T>(line + window * step + (by_windows ? inner : outer) * tap_step);
      sum += term / static_cast<T>(divisor_of(window));
    }
    out.write(target, sum);
  }

  __device__ int64_t divisor_of(int64_t window) const {
    if (overlap.divisor == Divisor::kGiven) return overlap.given_divisor;
    const int64_t margin = overlap.divisor == Divisor::kTapsInside ? 0 : overlap.padding;
    const int64_t first = window * overlap.stride - overlap.padding;
    return std::min(first + taps, length + margin) - std::max(first, -margin);
  }
};

struct Term {
  int64_t position;
  double weight;
};

template <class T>
struct AddTerms : AlongLines {
  const int64_t* firsts;  // Of each position's terms, and then their end.
  const Term* terms;

  __device__ void operator()(int64_t item) const {
    const auto [target, line, position] = elements.offsets(item);
    T sum = 0;
    for (int64_t i = firsts[position]; i < firsts[position + 1]; ++i) {
      sum += static_cast<T>(terms[i].weight) * source.read<T>(line + terms[i].position * step);
    }
    out.write(target, sum);
  }
};

}  // namespace

void run(const Machine& machine, const Pool& pool, Operands operands) {
  const Tensor<5> out(operands[Pool::kOut]);
  visit_computed(operands[Pool::kSource].dtype, [&]<class T>(std::type_identity<T>) {
    for_each_in(machine, out.shape,
                PoolWindows<T>{pool, out, Tensor<5>(operands[Pool::kSource]),
                               Tensor<5>(operands[Pool::kPositions])});
  });
}

void run(const Machine& machine, const OverlapAdd& overlap, Operands operands) {
  const Operand& out = operands[OverlapAdd::kOut];
  const Operand& source = operands[OverlapAdd::kSource];
  if (out.count() == 0) return;
  if (source.count() == 0) return fill_operand(machine, out, 0);
  const int64_t windows = source.shape()[overlap.dim];
  const int64_t taps = source.shape().back();
  // The distance between single things may be any number.
  OverlapAdd tamed = overlap;
  if (windows == 1) tamed.stride = 1;
  if (taps == 1) tamed.dilation = 1;
  const auto add_as = [&]<class T>(std::type_identity<T>) {
    for_each_item(machine, out.count(),
                  AddWindows<T>{{out, source, overlap.dim},
                                tamed,
                                out.shape()[overlap.dim],
                                windows,
                                taps,
                                source.strides()->back()});
  };
  visit_computed(source.dtype, add_as);
}

// The host lists the terms of one line, by the CPU's rules.
void run(const Machine& machine, const Resample& resample, Operands operands) {
  const Operand& out = operands[Resample::kOut];
  const Operand& source = operands[Resample::kSource];
  if (out.count() == 0) return;
  const int64_t before = source.shape()[resample.dim];
  const int64_t after = out.shape()[resample.dim];
  const bool turned = resample.is_transposed;
  const math::Resampler weights(resample.resampling, turned ? after : before,
                                turned ? before : after);
  const auto for_each_term = [&](const auto& visit) {
    for (int64_t output = 0; output < (turned ? before : after); ++output) {
      weights.for_each_tap(output, [&](int64_t input, double weight) {
        visit(turned ? input : output, Term{turned ? output : input, weight});
      });
    }
  };
  std::vector<int64_t> firsts(after + 2);
  for_each_term([&](int64_t target, const Term& /*term*/) { ++firsts[target + 2]; });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<Term> terms(firsts.back());
  for_each_term([&](int64_t target, const Term& term) { terms[firsts[target + 1]++] = term; });

  const Scratch listed_firsts(machine, std::as_bytes(std::span(firsts)));
  const Scratch listed_terms(machine, std::as_bytes(std::span(terms)));
  visit_computed(source.dtype, [&]<class T>(std::type_identity<T>) {
    for_each_item(
        machine, out.count(),
        AddTerms<T>{
            {out, source, resample.dim}, listed_firsts.as<int64_t>(), listed_terms.as<Term>()});
  });
}

}  // namespace foothill::cuda
