// The transforms are KISS FFT's. Its time grows with a length's largest prime factor, so lengths
// with a large one become a convolution of a good length (Bluestein's algorithm).
#include <algorithm>
#include <bit>
#include <kissfft/kissfft.hh>
#include <numbers>
#include <vector>

#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

constexpr int64_t kLargestRadix = 47;
// Rows are loaded and stored together, since either operand may be transposed.
constexpr int64_t kMostRows = 16;

bool is_smooth(int64_t length) {
  for (int64_t factor = 2; factor <= kLargestRadix; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

// Unlike the operator, this does not look for infinities in a NaN.
Number times(Number a, Number b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// It has buffers, so each thread needs a copy.
class Transform {
 public:
  Transform(int64_t length, bool is_real)
      : length_(length),
        takes_reals_(is_real && length % 2 == 0 && is_smooth(length)),
        fft_(takes_reals_        ? length / 2
             : is_smooth(length) ? length
                                 : padded_length(),
             false) {
    if (!is_smooth(length)) make_chirp();
  }

  // Whether a row must be given as doubles.
  bool takes_reals() const { return takes_reals_; }

  void operator()(const Number* row, Number* bins) {
    if (takes_reals_) return transform_reals(reinterpret_cast<const double*>(row), bins);
    if (chirp_.empty()) return fft_.transform(row, bins);
    std::transform(row, row + length_, chirp_.begin(), padded_.begin(), times);
    std::fill(padded_.begin() + length_, padded_.end(), 0);
    fft_.transform(padded_.data(), spectrum_.data());
    // The inverse transform is the conjugate of the conjugate's transform.
    std::ranges::transform(spectrum_, filter_, spectrum_.begin(),
                           [](Number a, Number b) { return std::conj(times(a, b)); });
    fft_.transform(spectrum_.data(), padded_.data());
    for (int64_t i = 0; i < length_; ++i) bins[i] = times(std::conj(padded_[i]), chirp_[i]);
  }

 private:
  size_t padded_length() const { return std::bit_ceil(static_cast<size_t>(2 * length_ - 1)); }

  void transform_reals(const double* row, Number* bins) const {
    const int64_t half = length_ / 2;
    fft_.transform_real(row, bins);
    // The first and the middle bin are real, and come as one number.
    bins[half] = bins[0].imag();
    bins[0].imag(0);
    for (int64_t i = 1; i < half; ++i) bins[length_ - i] = std::conj(bins[i]);
  }

  void make_chirp() {
    const size_t size = padded_length();
    for (Numbers* each : {&padded_, &spectrum_, &filter_}) each->resize(size);
    chirp_.resize(length_);
    for (int64_t i = 0; i < length_; ++i) {
      const auto half_turns = static_cast<double>(i * i % (2 * length_));
      chirp_[i] = std::polar(1.0, -std::numbers::pi * half_turns / static_cast<double>(length_));
      padded_[i] = padded_[(size - i) % size] = std::conj(chirp_[i]) / static_cast<double>(size);
    }
    fft_.transform(padded_.data(), filter_.data());
  }

  int64_t length_;
  bool takes_reals_;
  kissfft<double> fft_;
  Numbers chirp_;
  Numbers filter_;
  Numbers padded_;
  Numbers spectrum_;
};

Block block_of(Number* data, DType dtype, int64_t length) {
  return {reinterpret_cast<std::byte*>(data), dtype, dtype == DType::kF64 ? 2 * length : length, 1};
}

void weigh(Number* row, const Numbers& window, bool is_real) {
  auto* reals = reinterpret_cast<double*>(row);
  if (!is_real) {
    std::transform(window.begin(), window.end(), row, row, times);
    return;
  }
  for (size_t i = 0; i < window.size(); ++i) reals[i] *= window[i].real();
}

}  // namespace

Outcome run(const Machine& machine, const Fft& fft, Operands operands) {
  const Operand& out = operands[Fft::kOut];
  const Operand& source = operands[Fft::kSource];
  const Operand& window = operands[Fft::kWindow];
  if (out.count() == 0) return Outcome::kDone;
  const size_t row_dim = out.rank() - 2;
  const int64_t rows = out.shape()[row_dim];
  const int64_t width = source.shape().back();
  const auto is_real = [](const Operand& each) { return !kComplexTypes.contains(each.dtype); };
  const Transform model(fft.length, is_real(source) && is_real(window));
  const DType row_type = model.takes_reals() ? DType::kF64 : DType::kC128;

  Numbers weights(width, 1);
  if (window && width > 0) {
    copy_block(machine.kernels, block_of(weights.data(), DType::kC128, width),
               {window.data, window.dtype, 0, window.stride(0)}, {1, width});
  }
  for (Number& weight : weights) weight *= fft.scale;

  const Dims batch = out.layout->dimensions(0, row_dim).shape;
  const Axes axes = axes_of(batch, {out.strides(), source.strides()});
  const int64_t together =
      std::clamp<int64_t>(32 * kKiB / fft.length, 1, std::min(rows, kMostRows));
  const int64_t parts = ceil_div(rows, together);
  const auto transform_parts = [&](int64_t begin, int64_t end) {
    Transform transform = model;
    Numbers signals(together * fft.length);
    Numbers spectra(together * fft.length);
    for (int64_t task = begin; task < end; ++task) {
      const Odometer matrix(axes, task / parts);
      const int64_t first = task % parts * together;
      const int64_t count = std::min(together, rows - first);
      const auto part_of = [&](size_t role) {
        const Operand& each = operands[role];
        const Block whole{each.at(matrix.offset(role)), each.dtype, each.stride(row_dim),
                          each.stride(row_dim + 1)};
        return whole.at(first, 0);
      };
      if (width > 0) {
        copy_block(machine.kernels, block_of(signals.data(), row_type, fft.length),
                   part_of(Fft::kSource), {count, width});
      }
      for (int64_t at = 0; at < count * fft.length; at += fft.length) {
        weigh(&signals[at], weights, model.takes_reals());
        transform(&signals[at], &spectra[at]);
      }
      copy_block(machine.kernels, part_of(Fft::kOut),
                 block_of(spectra.data(), DType::kC128, fft.length), {count, out.shape().back()});
    }
  };
  machine.pool.parallel_for(element_count(batch) * parts, grain_for(together * fft.length / 2),
                            transform_parts);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
