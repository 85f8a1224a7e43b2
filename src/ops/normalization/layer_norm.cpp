// Layer norm, group norm and RMS norm.
#include <algorithm>
#include <cmath>

#include "math/formula_list.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {
namespace {

using Kind = Normalize::Kind;

bool ends_with(const Dims& shape, const Dims& end) {
  return !end.empty() && end.size() <= shape.size() &&
         std::equal(end.begin(), end.end(), shape.end() - end.size());
}

bool equal_but_for_ones(std::span<const int64_t> a, std::span<const int64_t> b) {
  for (size_t i = 0, j = 0;; ++i, ++j) {
    while (i < a.size() && a[i] == 1) ++i;
    while (j < b.size() && b[j] == 1) ++j;
    if (i == a.size() || j == b.size()) return i == a.size() && j == b.size();
    if (a[i] != b[j]) return false;
  }
}

// Makes `statistic` a side output of a Normalize step. `model` gives it its dtype.
void add_statistic(Step& step, Normalize::Role role, const Tensor& statistic, const Tensor& model) {
  require_companion_dtype(statistic, model);
  const size_t row_rank = std::get<Normalize>(step.primitive).row_rank;
  const std::span<const int64_t> rows(step.output.shape().data(), step.output.rank() - row_rank);
  // Where there are no rows, torch-npu passes the shape [0].
  if (!equal_but_for_ones(statistic.shape(), rows) &&
      (statistic.count() != 0 || element_count(Dims(rows)) != 0)) {
    require_shape(statistic, Dims(rows), "one element for each row, give or take sizes of 1");
  }
  step.set(role, statistic);
}

// PyTorch's layer and group norms take a negative one too.
void require_signed_epsilon(double epsilon) {
  if (std::isnan(epsilon)) refuse("eps is {}; it must be a number", epsilon);
}

void check_rms_norm(const Tensor& x, const Tensor& gamma, double epsilon, const Tensor& y) {
  require_dtype(x, kFloats);
  require_companion_dtype(gamma, x);
  require_gamma_shape(gamma, x);
  require_epsilon(epsilon, "epsilon");
  require_like(y, x);
}

Step& add_rms_step(PlanBuilder builder, const View& x, const View& gamma, double epsilon,
                   const View& y) {
  return builder.add(Normalize{Kind::kRootMeanSquare, gamma.rank(), epsilon}, y, x,
                     broadcast(gamma, x.shape()));
}

void require_size(const char* argument, int64_t given, int64_t actual, const Tensor& self) {
  if (given != actual) {
    refuse("{} is {}; for {} of shape {} it must be {}", argument, given, self.name,
           to_string(self.shape()), actual);
  }
}

}  // namespace

void require_row_shape(const Dims& row, const Tensor& input) {
  if (row.size() > kMaxRank)
    refuse("normalizedShape has {} sizes; it must have at most input's {}", row.size(),
           input.rank());
  if (!ends_with(input.shape(), row)) {
    refuse("normalizedShape is {}; it must be the last one or more dimensions of input, {}",
           to_string(row), to_string(input.shape()));
  }
}

void require_gamma_shape(const Tensor& gamma, const Tensor& x) {
  if (!ends_with(x.shape(), gamma.shape())) {
    refuse("gamma has shape {}; it must have the last one or more dimensions of {}, {}",
           to_string(gamma.shape()), x.name, to_string(x.shape()));
  }
}

void require_groups(const Tensor& self, int64_t batch, int64_t channels, int64_t area,
                    int64_t groups) {
  require_rank(self, 2, kUsualMaxRank);
  require_size("N", batch, self.shape()[0], self);
  require_size("C", channels, self.shape()[1], self);
  require_size("HxW", area, self.layout.dimensions(2, self.rank()).count(), self);
  if (groups < 1 || groups > std::max<int64_t>(channels, 1) || channels % groups != 0) {
    refuse("group is {}; it must be a positive divisor of C, {}, and no larger", groups, channels);
  }
}

void plan_rms_norm(PlanBuilder builder, const Tensor& x, const Tensor& gamma, double epsilon,
                   const Tensor& y, const Tensor& rstd) {
  check_rms_norm(x, gamma, epsilon, y);
  add_statistic(add_rms_step(builder, x, gamma, epsilon, y), Normalize::kRstd, rstd, x);
}

void plan_add_rms_norm(PlanBuilder builder, const Tensor& x1, const Tensor& x2, const Tensor& gamma,
                       double epsilon, const Tensor& y, const Tensor& rstd, const Tensor& x_out) {
  check_rms_norm(x1, gamma, epsilon, y);
  require_like(x2, x1);
  require_like(x_out, x1);
  // First, since ggml may give both outputs the same memory, and then wants y.
  builder.add(Map{Formula::kAdd, x1.dtype}, x_out, x1, x2);
  add_statistic(add_rms_step(builder, read_back(x_out), gamma, epsilon, y), Normalize::kRstd, rstd,
                x1);
}

void plan_layer_norm(PlanBuilder builder, const Tensor& input, const Dims& row,
                     const MaybeTensor& weight, const MaybeTensor& bias, double epsilon,
                     const Tensor& out, const MaybeTensor& mean, const MaybeTensor& rstd) {
  require_row_shape(row, input);
  require_signed_epsilon(epsilon);
  require_like(out, input);
  Step& step = builder.add(Normalize{Kind::kStandard, row.size(), epsilon}, out, input);
  for (const MaybeTensor* parameter : {&weight, &bias}) {
    if (!*parameter) continue;
    require_companion_dtype(**parameter, input);
    require_shape(**parameter, row, "normalizedShape");
    step.set(parameter == &weight ? Normalize::kWeight : Normalize::kBias,
             broadcast(**parameter, input.shape()));
  }
  if (mean) add_statistic(step, Normalize::kMean, *mean, input);
  if (rstd) add_statistic(step, Normalize::kRstd, *rstd, input);
}

void plan_group_norm(PlanBuilder builder, const Tensor& self, const MaybeTensor& gamma,
                     const MaybeTensor& beta, int64_t batch, int64_t channels, int64_t area,
                     int64_t groups, double epsilon, const Tensor& out, const Tensor& mean,
                     const Tensor& rstd) {
  require_groups(self, batch, channels, area, groups);
  require_signed_epsilon(epsilon);
  require_like(out, self);
  const auto grouped = [&](const View& view) { return split(view, 1, groups, channels / groups); };
  Step& step = builder.add(Normalize{Kind::kStandard, self.rank() - 1, epsilon}, grouped(out),
                           grouped(self));
  for (const MaybeTensor* parameter : {&gamma, &beta}) {
    if (!*parameter) continue;
    require_companion_dtype(**parameter, self);
    require_shape(**parameter, {channels}, "one element for each channel");
    View repeated = **parameter;
    repeated.layout = {self.shape(), Dims(self.rank(), 0)};
    repeated.layout.strides[1] = (*parameter)->layout.strides[0];
    step.set(parameter == &gamma ? Normalize::kWeight : Normalize::kBias, grouped(repeated));
  }
  add_statistic(step, Normalize::kMean, mean, self);
  add_statistic(step, Normalize::kRstd, rstd, self);
}

}  // namespace foothill::ops
