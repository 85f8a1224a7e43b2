#include <vector>

#include "backend/cpu/primitives/matmul/method.h"
#include "backend/cpu/primitives/primitives.h"
#include "plan/index_fault.h"

namespace foothill::cpu {
namespace {

// They are read once, since a racing writer could change them after the check.
std::vector<Range> read_groups(const Operand& ends, int64_t rows) {
  std::vector<Range> groups;
  int64_t begin = 0;
  for (int64_t g = 0; g < ends.count(); ++g) {
    const int64_t end = *reinterpret_cast<const int64_t*>(ends.at(g * ends.stride(0)));
    if (end < begin || end > rows) throw group_fault(g, begin, end, rows);
    groups.push_back({std::exchange(begin, end), end});
  }
  return groups;
}

Block member_of(const Operand& operand, int64_t number) {
  Block matrix = matrix_of(operand);
  matrix.data = operand.at(number * operand.stride(0));
  return matrix;
}

}  // namespace

Outcome run(const Machine& machine, const GroupedMatmul& matmul, Operands operands) {
  const Operand& out = operands[GroupedMatmul::kOut];
  const Operand& a = operands[GroupedMatmul::kA];
  const Operand& b = operands[GroupedMatmul::kB];
  if (out.count() == 0) return Outcome::kDone;
  const bool cuts_rows = out.rank() == 2;
  const int64_t m = a.shape()[0];
  const int64_t k = a.shape()[1];
  const int64_t n = out.shape().back();
  const std::vector<Range> groups = read_groups(operands[GroupedMatmul::kEnds], cuts_rows ? m : k);

  std::vector<Product> products;
  for (int64_t g = 0; g < std::ssize(groups); ++g) {
    const auto [begin, end] = groups[g];
    if (!cuts_rows) {
      products.push_back({member_of(out, g), matrix_of(a).at(0, begin), matrix_of(b).at(begin, 0),
                          m, n, end - begin});
    } else if (begin < end) {
      products.push_back(
          Product{matrix_of(out), matrix_of(a), member_of(b, g), m, n, k}.rows(begin, end));
    }
  }
  const int64_t used = groups.empty() ? 0 : groups.back().end;
  if (cuts_rows && used < m) {
    const Layout rest{{m - used, n}, out.layout->strides};
    fill_operand(machine, {out.at(used * out.stride(0)), out.dtype, &rest}, 0);
  }

  const auto multiply = [&](int64_t begin, int64_t end, const Machine* threads) {
    for (int64_t i = begin; i < end; ++i) {
      ProductMethod(machine.kernels, matmul.dtype, products[i]).apply(products[i], threads);
    }
  };
  // Groups are often of very unequal sizes, so threads take whole ones only if those are small.
  constexpr double kSmallProduct = 64 * kProductGrain;
  const auto is_small = [](const Product& each) {
    return static_cast<double>(each.m * each.n) * static_cast<double>(each.k) < kSmallProduct;
  };
  const int64_t count = std::ssize(products);
  if (count >= 4 * machine.pool.threads() && std::ranges::all_of(products, is_small)) {
    machine.pool.parallel_for(count, grain_for_products(n, k),
                              [&](int64_t begin, int64_t end) { multiply(begin, end, nullptr); });
  } else {
    multiply(0, count, &machine);
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
