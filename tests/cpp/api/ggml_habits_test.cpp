// Calls as llama.cpp's CANN back end makes them. Its habits with the runtime, such as freeing what
// queued work uses, are among the tests of memory, copies, devices and graphs.
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

#include "aclnnop/aclnn_add_rms_norm.h"
#include "aclnnop/aclnn_arange.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_group_norm.h"
#include "aclnnop/aclnn_gt_scalar.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "aclnnop/aclnn_weight_quant_batch_matmul_v2.h"
#include "api/client.h"

// ggml declares these itself, with a const output.
extern "C" {
aclnnStatus aclnnRotaryPositionEmbeddingGetWorkspaceSize(const aclTensor*, const aclTensor*,
                                                         const aclTensor*, int64_t,
                                                         const aclTensor*, uint64_t*,
                                                         aclOpExecutor**);
aclnnStatus aclnnRotaryPositionEmbedding(void*, uint64_t, aclOpExecutor*, aclrtStream);
}

namespace foothill::test {
namespace {

// The descriptors are destroyed straight after the launch.
#define LAUNCH(Name, ...)                                                                      \
  EXPECT_OK(                                                                                   \
      aclnn##Name(nullptr, 0, prepare(aclnn##Name##GetWorkspaceSize, __VA_ARGS__), stream())); \
  destroy_descriptors();                                                                       \
  EXPECT_OK(aclrtSynchronizeStream(stream()))

constexpr float kMasked = -std::numeric_limits<float>::infinity();

class GgmlHabits : public ClientTest {
 protected:
  // The storage has one number, which leaves the offset out.
  static aclTensor* describe(void* data, aclDataType type, const Integers& shape,
                             const Integers& strides = {}, int64_t offset = 0,
                             aclFormat format = ACL_FORMAT_ND) {
    int64_t extent = 1;
    for (const int64_t size : shape) extent *= size;
    return aclCreateTensor(shape.data(), shape.size(), type,
                           strides.empty() ? nullptr : strides.data(), offset, format, &extent, 1,
                           data);
  }

  template <class... Rest>
  aclTensor* view(void* data, aclDataType type, const Integers& shape, const Integers& strides = {},
                  Rest... rest) {
    return tensors_.emplace_back(describe(data, type, shape, strides, rest...));
  }

  // Floats, whatever the tensors are.
  aclScalar* scalar(float value) {
    return scalars_.emplace_back(aclCreateScalar(&value, ACL_FLOAT));
  }

  void destroy_descriptors() {
    for (; !tensors_.empty(); tensors_.pop_back()) EXPECT_OK(aclDestroyTensor(tensors_.back()));
    for (; !scalars_.empty(); scalars_.pop_back()) EXPECT_OK(aclDestroyScalar(scalars_.back()));
  }

  aclFloat16* upload_halves(const Floats& values) {
    std::vector<aclFloat16> halves;
    for (const float value : values) halves.push_back(aclFloatToFloat16(value));
    return upload(halves);
  }

  static Floats download_halves(const aclFloat16* data, size_t count) {
    Floats values;
    for (const aclFloat16 half : download(data, count)) values.push_back(aclFloat16ToFloat(half));
    return values;
  }

 private:
  std::vector<aclTensor*> tensors_;
  std::vector<aclScalar*> scalars_;
};

TEST_F(GgmlHabits, AWeightIsTransformedOnTheNullStreamAndThenLabelledNz) {
  aclFloat16* weight = upload_halves({1, 2, 3, 4, 5, 6});
  aclOpExecutor* transform =
      prepare(aclnnTransMatmulWeightGetWorkspaceSize, view(weight, ACL_FLOAT16, {2, 3}));
  EXPECT_OK(aclnnTransMatmulWeight(nullptr, 0, transform, nullptr));
  float* out = upload(Floats(2));
  LAUNCH(Mm, view(upload(Floats{1, 10, 100}), ACL_FLOAT, {1, 3}),
         view(weight, ACL_FLOAT16, {3, 2}, {1, 3}, 0, ACL_FORMAT_FRACTAL_NZ),
         view(out, ACL_FLOAT, {1, 2}), int8_t{2});
  EXPECT_EQ(download(out, 2), (Floats{321, 654}));
  EXPECT_EQ(download_halves(weight, 6), (Floats{1, 2, 3, 4, 5, 6}));
}

TEST_F(GgmlHabits, FourBitWeightsAreCountedInNibblesAndFollowedByTheirScales) {
  // Two columns of 32: all -8, and then 1, 7, 1, 7 and so on. Their scales are 1 and 0.5.
  Bytes stored(16, 0x88);
  stored.resize(32, 0x71);
  stored.insert(stored.end(), {0x00, 0x3C, 0x00, 0x38});
  uint8_t* weight = upload(stored);
  Floats x(32);
  x[0] = 1;
  x[1] = 10;
  aclFloat16* out = upload_halves({0});
  LAUNCH(WeightQuantBatchMatmulV2, view(upload_halves(x), ACL_FLOAT16, {1, 32}),
         view(weight, ACL_INT4, {32, 1}, {1, 32}, 32),
         view(weight + 32, ACL_FLOAT16, {1, 1}, {1, 1}, 1), nullptr, nullptr, nullptr, nullptr, 0,
         view(out, ACL_FLOAT16, {1, 1}));
  EXPECT_EQ(download_halves(out, 1), Floats{35.5});
}

TEST_F(GgmlHabits, AnOutputIsItsInputAndRstdLacksTheLastDimension) {
  float* x = upload(Floats{3, -3, 0.5, 0.5});
  float* rstd = upload(Floats(2));
  LAUNCH(RmsNorm, view(x, ACL_FLOAT, {1, 2, 2}), view(upload(Floats{1, 1}), ACL_FLOAT, {2}), 0.0,
         view(x, ACL_FLOAT, {1, 2, 2}), view(rstd, ACL_FLOAT, {1, 2}));
  EXPECT_EQ(download(x, 4), (Floats{1, -1, 1, 1}));
  EXPECT_EQ(download(rstd, 2), (Floats{1.0F / 3, 2}));
}

TEST_F(GgmlHabits, TheFusedNormAndItsSumShareMemoryAndTheNormStays) {
  float* x = upload(Floats{1, -4});
  const auto shared = [&] { return view(x, ACL_FLOAT, {1, 2}); };
  LAUNCH(AddRmsNorm, shared(), view(upload(Floats{3, 0}), ACL_FLOAT, {1, 2}),
         view(upload(Floats{1, 1}), ACL_FLOAT, {2}), 0.0, shared(),
         view(upload(Floats(1)), ACL_FLOAT, {1, 1}), shared());
  EXPECT_EQ(download(x, 2), (Floats{1, -1}));
}

TEST_F(GgmlHabits, RopeTurnsAGappedViewInPlace) {
  float* x = upload(Floats{1, 2, 9, 3, 4, 9});
  const auto rows = [&] { return view(x, ACL_FLOAT, {1, 1, 2, 2}, {6, 6, 3, 1}); };
  LAUNCH(RotaryPositionEmbedding, rows(), view(upload(Floats{0, 0}), ACL_FLOAT, {1, 1, 1, 2}),
         view(upload(Floats{1, 1}), ACL_FLOAT, {1, 1, 1, 2}), 1, rows());
  EXPECT_EQ(download(x, 6), (Floats{-2, 1, 9, -4, 3, 9}));
}

TEST_F(GgmlHabits, TheOutputSetsTheType) {
  float* out = upload(Floats(2));
  LAUNCH(Mul, view(upload(std::vector<int8_t>{127, -3}), ACL_INT8, {2}),
         view(upload_halves({2047}), ACL_FLOAT16, {1, 1}), view(out, ACL_FLOAT, {1, 2}));
  EXPECT_EQ(download(out, 2), (Floats{127 * 2047, -3 * 2047}));
  LAUNCH(GtScalar, view(out, ACL_FLOAT, {2}), scalar(0), view(out, ACL_FLOAT, {2}));
  EXPECT_EQ(download(out, 2), (Floats{1, 0}));
}

TEST_F(GgmlHabits, ArangeIsCountedInFloatsAndHasFourDimensions) {
  float* out = upload(Floats(3));
  LAUNCH(Arange, scalar(0), scalar(0.3F), scalar(0.1F), view(out, ACL_FLOAT, {1, 1, 1, 3}));
  EXPECT_EQ(download(out, 3), (Floats{0, 0.1F, 0.2F}));
}

TEST_F(GgmlHabits, OnlyTheNamedRowsOfACacheChange) {
  aclFloat16* cache = upload_halves({1, 2, 3, 4, 5, 6});
  LAUNCH(InplaceIndexCopy, view(cache, ACL_FLOAT16, {3, 2}), 0,
         view(upload(Integers{1}), ACL_INT64, {1}),
         view(upload_halves({7, 8}), ACL_FLOAT16, {1, 2}));
  EXPECT_EQ(download_halves(cache, 6), (Floats{1, 2, 7, 8, 5, 6}));
}

TEST_F(GgmlHabits, GroupNormsStatisticsOverlap) {
  float* x = upload(Floats{1, 3, 4, 8});
  float* statistics = upload(Floats(3));
  LAUNCH(GroupNorm, view(x, ACL_FLOAT, {1, 2, 1, 2}, {}, 0, ACL_FORMAT_NCHW), nullptr, nullptr, 1,
         2, 2, 2, 0.0, view(x, ACL_FLOAT, {1, 2, 1, 2}), view(statistics, ACL_FLOAT, {1, 2}),
         view(statistics + 1, ACL_FLOAT, {1, 2}));
  EXPECT_EQ(download(x, 4), (Floats{-1, 1, -1, 1}));
}

TEST_F(GgmlHabits, TheMaskIsSharedByHeadsAndHidesWhateverACacheHolds) {
  // Two heads and two queries, of which the second sees nothing. The third key is unused.
  aclFloat16* cache = upload_halves({2, 4, NAN});
  const auto list = [&] {
    const aclTensor* member = describe(cache, ACL_FLOAT16, {1, 3, 1, 1});
    return aclCreateTensorList(&member, 1);
  };
  aclTensorList* keys = list();
  aclTensorList* values = list();
  aclFloat16* mask = upload_halves({0, 0, kMasked, kMasked, kMasked, kMasked});
  aclFloat16* out = upload_halves(Floats(4, 9));
  std::array layout{'B', 'S', 'N', 'D', '\0'};
  aclOpExecutor* executor = std::apply(
      [&](auto... absent) {
        return prepare(aclnnFusedInferAttentionScoreV2GetWorkspaceSize,
                       view(upload_halves(Floats(4)), ACL_FLOAT16, {1, 2, 2, 1}), keys, values,
                       view(mask, ACL_FLOAT16, {1, 2, 2, 3}, {6, 0, 3, 1}), absent..., 2, 1.0,
                       65535, 65535, layout.data(), 1, 0, 2, 0, 0, false, 0, 0,
                       view(out, ACL_FLOAT16, {1, 2, 2, 1}), nullptr);
      },
      std::array<std::nullptr_t, 20>{});
  layout.fill('?');
  destroy_descriptors();
  EXPECT_OK(aclDestroyTensorList(keys));
  EXPECT_OK(aclDestroyTensorList(values));
  EXPECT_OK(aclnnFusedInferAttentionScoreV2(nullptr, 0, executor, stream()));
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(download_halves(out, 4), (Floats{3, 3, 0, 0}));
}

TEST_F(GgmlHabits, ADescriptorWithoutDataIsMadeAndNeverLaunched) {
  EXPECT_NE(view(nullptr, ACL_FLOAT, {1, 1, 1, 32}), nullptr);
  destroy_descriptors();
}

}  // namespace
}  // namespace foothill::test
