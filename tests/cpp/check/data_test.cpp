// uninitialized-read, index-range and portability.
#include <array>

#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_remainder.h"
#include "aclnnop/aclnn_scatter.h"
#include "aclnnop/aclnn_scatter_nd.h"
#include "check/checked_run.h"

namespace foothill::test {
namespace {

const Lines kUninitialized{"error uninitialized-read"};
const Lines kPortability{"warning portability"};

// A row-major matrix.
class Matrix {
 public:
  Matrix(void* data, aclDataType type, std::array<int64_t, 2> shape)
      : tensor_(
            aclCreateTensor(shape.data(), 2, type, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, data)) {}
  ~Matrix() { aclDestroyTensor(tensor_); }
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;

  aclTensor* get() const { return tensor_; }

 private:
  aclTensor* tensor_;
};

void queue_copy_operator(Client& client, float* target, float* source) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(aclnnInplaceCopyGetWorkspaceSize(client.tensor(target, kCount),
                                             client.tensor(source, kCount), &size, &executor));
  EXPECT_OK(aclnnInplaceCopy(nullptr, size, executor, client.stream()));
}

TEST(UninitializedRead, IsFoundToTheByte) {
  const Report report = expect_findings(kUninitialized, [](Client& client, bool flawed) {
    float* data = blank(client);
    EXPECT_OK(aclrtMemset(data, kBytes, 1, flawed ? kBytes - 1 : kBytes));
    queue_reciprocal(client.stream(), data, data, kCount);
    queue_reciprocal(client.stream(), data, data, kCount);
  });
  EXPECT_TRUE(report.says("from byte 4095")) << report.text;
}

TEST(UninitializedRead, IsFoundBetweenTheElementsOfAStridedOutput) {
  expect_findings(kUninitialized, [](Client& client, bool flawed) {
    float* data = blank(client);
    aclTensor* half = client.tensor(ones(client), kCount / 2);
    queue_reciprocal(client.stream(), half, client.tensor(data, kCount / 2, 2));
    queue_reciprocal(client.stream(), client.tensor(data, kCount / 2, 2, flawed ? 1 : 0), half);
  });
}

TEST(UninitializedRead, FollowsACopyThatIsItselfNoFinding) {
  expect_findings(kUninitialized, [](Client& client, bool flawed) {
    float* source = blank(client);
    float* target = ones(client);
    Client::overwrite(source, Floats(100, 1));
    EXPECT_OK(aclrtMemcpy(target, kBytes, source, kBytes, ACL_MEMCPY_DEVICE_TO_DEVICE));
    queue_reciprocal(client.stream(), target, target, flawed ? 101 : 100);
  });
}

TEST(UninitializedRead, FollowsAnOperatorThatMovesABlankTensor) {
  const Report report = expect_findings(kUninitialized, [](Client& client, bool flawed) {
    float* target = ones(client);
    queue_copy_operator(client, target, blank(client));
    if (flawed) queue_reciprocal(client.stream(), target, target, kCount);
  });
  EXPECT_TRUE(report.says("Reciprocal")) << report.text;
}

TEST(UninitializedRead, FollowsAnOperatorThatMovesAPartlyWrittenTensor) {
  const Report report = expect_findings(kUninitialized, [](Client& client, bool flawed) {
    float* source = blank(client);
    float* target = ones(client);
    EXPECT_OK(aclrtMemset(source, kBytes, 1, kBytes - 1));
    queue_copy_operator(client, target, source);
    queue_reciprocal(client.stream(), target, target, flawed ? kCount : kCount - 1);
  });
  EXPECT_TRUE(report.says("Reciprocal")) << report.text;
}

TEST(UninitializedRead, IsNotMendedByAScatterTooSmallToFillTheTensor) {
  expect_findings(kUninitialized, [](Client& client, bool flawed) {
    aclTensor* data = client.tensor(blank(client), 3);
    aclTensor* index = client.tensor(client.upload(Integers{2, 0, 1}), flawed ? 2 : 3);
    queue_scatter(client.stream(), data, index, client.tensor(ones(client), 3));
    queue_reciprocal(client.stream(), data, data);
  });
}

TEST(UninitializedRead, IsClaimedOfAGatherOnlyIfNoByteWasWritten) {
  expect_findings(kUninitialized, [](Client& client, bool flawed) {
    float* table = blank(client);
    if (!flawed) Client::overwrite(table + 4, Floats{1});
    queue_take(client.stream(), client.tensor(table, kCount),
               client.tensor(client.upload(Integers{4}), 1), client.tensor(blank(client), 1));
  });
}

TEST(IndexRange, NamesTheLaunchAndStillFaults) {
  const Report report = expect_findings({"error index-range"}, [](Client& client, bool flawed) {
    client.queue_fault(client.stream(), flawed ? 2 : 1);
    EXPECT_EQ(aclrtSynchronizeStream(client.stream()),
              flawed ? ACL_ERROR_RT_VECTOR_CORE_EXCEPTION : ACL_SUCCESS);
  });
  EXPECT_TRUE(report.says("the index at position [0] is 2, outside the valid range [0, 2)"));
  EXPECT_EQ(report.field("/calls/0/call"), "aclnnTake");
  EXPECT_TRUE(report.says("queue_fault")) << report.text;
}

TEST(IndexRange, JudgesTheIndicesAsTheyAreWhenTheOperatorRuns) {
  expect_findings({"error index-range"}, [](Client& client, bool flawed) {
    int64_t* index = client.upload(Integers{flawed ? 0 : -1});
    aclTensor* table = client.tensor(ones(client), kCount);
    aclTensor* out = client.tensor(blank(client), 1);
    Gate gate(client.stream());
    queue_fill(client.stream(), reinterpret_cast<uint8_t*>(index), flawed ? 0xFF : 0, 8);
    queue_take(client.stream(), table, client.tensor(index, 1), out);
    gate.open();
    aclrtSynchronizeStream(client.stream());
  });
}

// Rows of a 4 x 3 matrix.
void scatter_rows(Client& client, const Integers& rows, const Floats& values) {
  const int64_t count = std::ssize(rows);
  const Matrix data(ones(client), ACL_FLOAT, {4, 3});
  const Matrix indices(client.upload(rows), ACL_INT64, {count, 1});
  const Matrix updates(client.upload(values), ACL_FLOAT, {count, 3});
  aclOpExecutor* executor =
      prepare(aclnnScatterNdGetWorkspaceSize, data.get(), indices.get(), updates.get(), data.get());
  EXPECT_OK(aclnnScatterNd(nullptr, 0, executor, client.stream()));
}

TEST(IndexRange, HoldsEachIndexOfATupleToItsOwnLimit) {
  expect_findings({"error index-range"}, [](Client& client, bool flawed) {
    const Matrix data(ones(client), ACL_FLOAT, {4, 3});
    const Matrix indices(client.upload(flawed ? Integers{2, 3} : Integers{3, 2}), ACL_INT64,
                         {1, 2});
    aclOpExecutor* executor = prepare(aclnnScatterNdGetWorkspaceSize, data.get(), indices.get(),
                                      client.tensor(ones(client), 1), data.get());
    EXPECT_OK(aclnnScatterNd(nullptr, 0, executor, client.stream()));
    aclrtSynchronizeStream(client.stream());
  });
}

TEST(Portability, IsAtStakeInDuplicateIndicesOnlyIfTheirSlicesDiffer) {
  const Report report = expect_findings(kPortability, [](Client& client, bool flawed) {
    scatter_rows(client, {3, 0, 3}, {1, 2, 3, 4, 5, 6, 1, 2, flawed ? 9.F : 3.F});
  });
  EXPECT_TRUE(report.says("the updates at [0] and [2] differ")) << report.text;
}

TEST(Portability, IsAtStakeInDuplicateIndicesOnlyAlongTheDimensionAndIfTheyReplace) {
  const auto scatter = [](Client& client, int64_t dim, int64_t reduce) {
    const Matrix self(ones(client), ACL_FLOAT, {2, 2});
    const Matrix index(client.upload(Integers{0, 0, 1, 1}), ACL_INT64, {2, 2});
    const Matrix source(client.upload(Floats{1, 2, 3, 4}), ACL_FLOAT, {2, 2});
    aclOpExecutor* executor = prepare(aclnnInplaceScatterGetWorkspaceSize, self.get(), dim,
                                      index.get(), source.get(), reduce);
    EXPECT_OK(aclnnInplaceScatter(nullptr, 0, executor, client.stream()));
  };
  expect_findings(kPortability,
                  [&](Client& client, bool flawed) { scatter(client, flawed ? 1 : 0, 0); });
  expect_quiet([&](Client& client) { scatter(client, 1, 1); });
}

TEST(Portability, IsAtStakeInAnOutputThatOverlapsAnInputOrItself) {
  expect_findings(kPortability, [](Client& client, bool flawed) {
    float* data = ones(client);
    queue_reciprocal(client.stream(), data, data + (flawed ? 1 : 0), 100);
  });
  expect_findings(kPortability, [](Client& client, bool flawed) {
    queue_reciprocal(client.stream(), client.tensor(ones(client), 9, flawed ? 1 : 0),
                     client.tensor(blank(client), 9, flawed ? 0 : 1));
  });
}

TEST(Portability, IsAtStakeInAnInt32RemainderBeyondWhatAFloatHolds) {
  for (const int32_t sign : {1, -1}) {
    expect_findings(kPortability, [&](Client& client, bool flawed) {
      const int32_t large = sign * ((1 << 24) + (flawed ? 1 : 0));
      const Matrix self(client.upload(std::vector{5, large}), ACL_INT32, {1, 2});
      const Matrix other(client.upload(std::vector{7}), ACL_INT32, {1, 1});
      aclOpExecutor* executor =
          prepare(aclnnInplaceRemainderTensorTensorGetWorkspaceSize, self.get(), other.get());
      EXPECT_OK(aclnnInplaceRemainderTensorTensor(nullptr, 0, executor, client.stream()));
    });
  }
}

}  // namespace
}  // namespace foothill::test
