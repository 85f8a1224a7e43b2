#include <cmath>

#include "ops/linalg/planners.h"

namespace foothill::ops {
namespace {

constexpr int64_t kLongestTransform = int64_t{1} << 26;

void require_length(int64_t length, const char* name) {
  if (length < 1 || length > kLongestTransform) {
    refuse("{} is {}; it must be in [1, 2^26]", name, length);
  }
}

bool has_wide_parts(DType dtype) { return dtype == DType::kF64 || dtype == DType::kC128; }

DType complex_like(DType dtype) { return has_wide_parts(dtype) ? DType::kC128 : DType::kC64; }

// Transforms the rows, which may be one vector. The bins lie along `dim` of the output. A real
// output has the parts of each bin along one more dimension.
void add_transform(PlanBuilder builder, const Fft& fft, const View& rows,
                   const std::optional<View>& window, size_t dim, const View& out) {
  if (out.count() == 0) return;
  const bool is_complex = kComplexTypes.contains(out.dtype);
  const Dims shape = out.layout.dimensions(0, rows.rank()).shape;
  const View bins = is_complex ? out : builder.empty(complex_like(out.dtype), shape);
  const auto matrices = [](const View& view) {
    return view.rank() == 1 ? unsqueezed(view, 0) : view;
  };
  builder.add(fft, matrices(with_dim_moved(bins, dim, rows.rank() - 1)), matrices(rows), window);
  if (!is_complex) builder.store(out, complex_parts(bins));
}

// A short window lies in the middle of a frame, between zeros.
std::optional<View> whole_window(PlanBuilder builder, const MaybeTensor& window,
                                 int64_t window_length, int64_t length) {
  if (window_length == length) return window;
  builder = builder.in(window ? window->dtype : DType::kF32);
  View whole = builder.full({length}, 0);
  builder.store(sliced(whole, 0, (length - window_length) / 2, window_length),
                window ? View(*window) : builder.constant(1));
  return whole;
}

}  // namespace

void plan_stft(PlanBuilder builder, const Tensor& self, const MaybeTensor& window,
               const Tensor& out, int64_t length, int64_t hop, int64_t window_length,
               bool is_normalized, bool is_one_sided, bool is_complex) {
  require_rank(self, 1, 2);
  const size_t dim = self.rank() - 1;
  require_length(length, "nFft");
  if (length > self.shape()[dim]) {
    refuse("nFft is {}; it must be at most the signal's length, {}", length, self.shape()[dim]);
  }
  if (hop < 1) refuse("hopLength is {}; it must be at least 1", hop);
  if (window_length < 1 || window_length > length) {
    refuse("winLength is {}; it must be in [1, nFft], which is {}", window_length, length);
  }
  if (window) require_shape(*window, {window_length}, "winLength elements");
  if (is_one_sided &&
      (kComplexTypes.contains(self.dtype) || (window && kComplexTypes.contains(window->dtype)))) {
    refuse("onesided is set, and self is {} and windowOptional {}; both must then be real",
           name(self.dtype), window ? name(window->dtype) : "null");
  }
  const DType real = has_wide_parts(self.dtype) ? DType::kF64 : DType::kF32;
  if (const DType wanted = is_complex ? complex_like(real) : real; out.dtype != wanted) {
    refuse("out has dtype {} and self {}; with that self and returnComplex, out must be {}",
           name(out.dtype), name(self.dtype), name(wanted));
  }

  const int64_t frame_count = (self.shape()[dim] - length) / hop + 1;
  Dims shape = self.shape();
  shape[dim] = is_one_sided ? length / 2 + 1 : length;
  shape.push_back(frame_count);
  if (!is_complex) shape.push_back(2);
  require_shape(out, shape, "a row for each frequency, and a column for each frame");

  View frames = unsqueezed(sliced(self, dim, 0, length), dim, frame_count);
  if (frame_count > 1) frames.layout.strides[dim] = hop * self.layout.strides[dim];
  const Fft fft{length, is_normalized ? 1 / std::sqrt(static_cast<double>(length)) : 1};
  add_transform(builder, fft, frames, whole_window(builder, window, window_length, length), dim,
                out);
}

void plan_rfft(PlanBuilder builder, const Tensor& self, int64_t length, int64_t dim, int64_t norm,
               const Tensor& out) {
  enum Norm : uint8_t { kBackward = 1, kForward, kOrtho };
  require_rank(self, 1, kUsualMaxRank - 1);
  require_same_dtype(out, self);
  const size_t along = wrap_dim(dim, self);
  require_length(length, "n");
  if (norm < kBackward || norm > kOrtho) {
    refuse("norm is {}; it must be 1 (no factor), 2 (1 / n) or 3 (1 / sqrt(n))", norm);
  }
  Dims shape = self.shape();
  shape[along] = length / 2 + 1;
  shape.push_back(2);
  require_shape(out, shape, "n / 2 + 1 frequencies along dim, with two parts each");
  const auto size = static_cast<double>(length);
  const Fft fft{length, norm == kBackward ? 1 : 1 / (norm == kForward ? size : std::sqrt(size))};
  const View used = sliced(self, along, 0, std::min(length, self.shape()[along]));
  add_transform(builder, fft, with_dim_moved(used, along, self.rank() - 1), {}, along, out);
}

}  // namespace foothill::ops
