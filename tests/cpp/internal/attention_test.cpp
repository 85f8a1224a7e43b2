// Attention's lengths and paging, against sums in f64.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "backend/cpu/execute.h"
#include "base/error.h"

namespace foothill {
namespace {

constexpr int64_t kBatch = 3;
constexpr int64_t kHeads = 4;
constexpr int64_t kKeyHeads = 2;
constexpr int64_t kFeatures = 16;
constexpr int64_t kKeys = 240;
constexpr double kScale = 0.25;

struct Sizes {
  int64_t queries;
  int64_t page;
};

// A cache in shuffled pages. What lies beyond a sequence's length is NaN, or names no block.
class PagedAttention : public testing::TestWithParam<Sizes> {
 protected:
  PagedAttention() {
    std::mt19937 generator(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::normal_distribution<float> normal;
    std::ranges::generate(query, [&] { return normal(generator); });
    std::iota(table.begin(), table.end(), 0);
    std::ranges::shuffle(table, generator);
    for (int64_t b = 0; b < kBatch; ++b) {
      for (int64_t t = 0; t < key_lengths[b]; ++t) {
        for (int64_t h = 0; h < kKeyHeads; ++h) {
          std::generate_n(&key[row_at(b, h, t)], kFeatures, [&] { return normal(generator); });
          std::generate_n(&value[row_at(b, h, t)], kFeatures, [&] { return normal(generator); });
        }
      }
      std::fill_n(table.begin() + b * pages + ceil_div(key_lengths[b], page),
                  pages - ceil_div(key_lengths[b], page), -1);
    }
  }

  int64_t row_at(int64_t b, int64_t h, int64_t t) const {
    return ((table[b * pages + t / page] * kKeyHeads + h) * page + t % page) * kFeatures;
  }

  std::vector<float> attend(const cpu::Kernels& kernels, int threads) {
    std::vector<float> out(query.size(), NAN);
    Addresses addresses;
    const auto view = [&]<class T>(std::vector<T>& data, const Dims& shape) {
      addresses.push_back(reinterpret_cast<std::byte*>(data.data()));
      const auto slot = static_cast<uint32_t>(addresses.size() - 1);
      return View{View::Storage::kArgument, kDTypeOf<T>, slot, 0, Layout::row_major(shape), {}};
    };
    const Dims rows{kBatch, kHeads, queries, kFeatures};
    const Dims cache{kBatch * pages, kKeyHeads, page, kFeatures};
    AttentionForm causal{kScale, AttentionForm::Band{{-kKeys, 1}, true}};
    AttentionForm::Sequences sequences;
    for (int64_t b = 0; b < kBatch; ++b) {
      sequences.push_back({{0, query_lengths[b]}, {0, key_lengths[b]}});
    }
    causal.sequences = std::make_shared<AttentionForm::Sequences>(sequences);
    Plan plan;
    plan.add(Attention{causal}, view(out, rows), view(query, rows), view(key, cache),
             view(value, cache))
        .set(Attention::kBlockTable, view(table, {kBatch, pages}));
    cpu::ThreadPool pool(threads);
    cpu::Arena arena;
    cpu::execute({kernels, pool}, plan, addresses, arena);
    return out;
  }

  std::vector<double> expected_row(int64_t b, int64_t n, int64_t s) const {
    std::vector<double> totals(kFeatures);
    const int64_t seen = s < query_lengths[b] ? s + key_lengths[b] - query_lengths[b] + 1 : 0;
    const float* own = &query[((b * kHeads + n) * queries + s) * kFeatures];
    double sum = 0;
    for (int64_t t = 0; t < seen; ++t) {
      const int64_t row = row_at(b, n / (kHeads / kKeyHeads), t);
      const double weight =
          std::exp(kScale * std::inner_product(own, own + kFeatures, &key[row], 0.0));
      for (int64_t i = 0; i < kFeatures; ++i) totals[i] += weight * value[row + i];
      sum += weight;
    }
    for (double& total : totals) total = seen > 0 ? total / sum : 0;
    return totals;
  }

  int64_t queries = GetParam().queries;
  int64_t page = GetParam().page;
  int64_t pages = ceil_div(kKeys, page);
  std::vector<int64_t> query_lengths{queries, (queries + 1) / 2, queries};
  std::vector<int32_t> key_lengths{kKeys, 77, 0};
  std::vector<int32_t> table = std::vector<int32_t>(kBatch * pages);
  std::vector<float> query = std::vector<float>(kBatch * kHeads * queries * kFeatures);
  std::vector<float> key = std::vector<float>(kBatch * pages * kKeyHeads * page * kFeatures, NAN);
  std::vector<float> value = key;
};

TEST_P(PagedAttention, ReadsEachSequencesOwnKeysWhateverTheThreads) {
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    const std::vector<float> out = attend(kernels, 1);
    EXPECT_EQ(attend(kernels, 3), out);
    for (int64_t row = 0; row < kBatch * kHeads * queries; ++row) {
      const auto expected =
          expected_row(row / queries / kHeads, row / queries % kHeads, row % queries);
      for (int64_t i = 0; i < kFeatures; ++i) {
        ASSERT_NEAR(out[row * kFeatures + i], expected[i], 1e-5)
            << kernels.target << " row " << row;
      }
    }
  }
}

TEST_P(PagedAttention, APageWithinTheLengthMustNameABlock) {
  table[pages] = static_cast<int32_t>(kBatch * pages);
  try {
    attend(cpu::choose_kernels(""), 1);
    FAIL() << "no fault";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
    EXPECT_NE(std::string(error.what()).find("at [1, 0]"), std::string::npos) << error.what();
  }
}

INSTANTIATE_TEST_SUITE_P(Sizes, PagedAttention,
                         testing::Values(Sizes{1, 16}, Sizes{1, 128}, Sizes{3, 7}, Sizes{40, 48},
                                         Sizes{150, 128}));

}  // namespace
}  // namespace foothill
