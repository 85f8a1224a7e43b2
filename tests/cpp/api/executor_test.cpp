#include <sys/mman.h>

#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_remainder.h"
#include "aclnnop/aclnn_take.h"
#include "aclnnop/aclnn_uniform.h"
#include "api/client.h"

namespace foothill::test {
namespace {

constexpr aclnnStatus kInvalid = ACLNN_ERR_PARAM_INVALID;

class Executors : public ClientTest {
 protected:
  aclOpExecutor* reciprocal() { return prepare(aclnnReciprocalGetWorkspaceSize, self_, out_); }

  aclOpExecutor* repeatable_reciprocal() {
    aclOpExecutor* executor = reciprocal();
    EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
    return executor;
  }

  aclnnStatus launch(aclOpExecutor* executor) const {
    return aclnnReciprocal(nullptr, 0, executor, stream());
  }

  Floats data_when_done() const {
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    return download(data_, initial_.size());
  }

  const Floats initial_{2, 4, 8, 16, 0, 0};
  const Floats inverted_{2, 4, 8, 16, 0.5, 0.25};
  float* data_ = upload(initial_);
  aclTensor* self_ = tensor(data_, 2);
  aclTensor* out_ = tensor(data_ + 4, 2);
};

TEST_F(Executors, AreConsumedByTheirLaunch) {
  aclOpExecutor* executor = reciprocal();
  EXPECT_OK(launch(executor));
  EXPECT_REFUSED(launch(executor), kInvalid, "consumed");
  EXPECT_REFUSED(aclDestroyAclOpExecutor(executor), kInvalid, "consumed");
  EXPECT_EQ(data_when_done(), inverted_);
}

TEST_F(Executors, DoNothingUnlessLaunched) {
  EXPECT_OK(aclDestroyAclOpExecutor(reciprocal()));
  EXPECT_EQ(data_when_done(), initial_);
}

TEST_F(Executors, SurviveARefusedLaunch) {
  aclOpExecutor* executor = reciprocal();
  EXPECT_REFUSED(aclnnInplaceReciprocal(nullptr, 0, executor, stream()), kInvalid,
                 "launch it with aclnnReciprocal");
  EXPECT_REFUSED(aclnnReciprocal(nullptr, 0, executor, data_), ACL_ERROR_RT_STREAM_CONTEXT,
                 "stream");
  void* freed = nullptr;
  EXPECT_OK(aclrtMalloc(&freed, 8, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_OK(aclrtFree(freed));
  const std::vector<std::pair<void*, const char*>> flaws{
      {freed, "freed"},
      {data_ + 5, "spans bytes [20, 28)"},
      {reinterpret_cast<char*>(data_) + 1, "multiple of 4"}};
  for (const auto& [address, cause] : flaws) {
    EXPECT_OK(aclSetOutputTensorAddr(executor, 0, out_, address));
    EXPECT_REFUSED(launch(executor), kInvalid, cause);
  }
  EXPECT_EQ(data_when_done(), initial_);
  EXPECT_OK(aclSetOutputTensorAddr(executor, 0, out_, data_ + 4));
  EXPECT_OK(launch(executor));
  EXPECT_EQ(data_when_done(), inverted_);
}

TEST_F(Executors, RefuseViewsThatLeaveTheirAllocation) {
  for (aclTensor* view : {tensor(data_, 2, -1), tensor(data_, 2, 6), tensor(data_, 2, 1, -1),
                          tensor(data_, 2, 1, 5), tensor(data_, 2, 1, int64_t{1} << 50)}) {
    aclOpExecutor* executor = prepare(aclnnReciprocalGetWorkspaceSize, self_, view);
    EXPECT_REFUSED(launch(executor), kInvalid, "out spans");
    EXPECT_OK(aclDestroyAclOpExecutor(executor));
  }
  EXPECT_EQ(data_when_done(), initial_);
}

TEST_F(Executors, MayGetTheirAddressesAfterPhaseOne) {
  self_ = tensor(static_cast<float*>(nullptr), 2, 1, 2);
  aclOpExecutor* executor = reciprocal();
  EXPECT_REFUSED(launch(executor), ACLNN_ERR_PARAM_NULLPTR, "self has elements");
  EXPECT_OK(aclSetInputTensorAddr(executor, 0, self_, data_));
  EXPECT_OK(launch(executor));
  EXPECT_EQ(data_when_done(), (Floats{2, 4, 8, 16, 0.125, 0.0625}));
  // The descriptor has the address too.
  EXPECT_OK(launch(reciprocal()));
}

TEST_F(Executors, EachQueuedLaunchKeepsItsOwnAddresses) {
  aclOpExecutor* executor = repeatable_reciprocal();
  Gate gate(stream());
  EXPECT_OK(launch(executor));
  EXPECT_OK(aclSetTensorAddr(executor, 0, self_, data_ + 2));
  EXPECT_OK(aclSetTensorAddr(executor, 1, out_, data_));
  EXPECT_OK(launch(executor));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
  EXPECT_REFUSED(launch(executor), kInvalid, "destroyed");
  gate.open();
  EXPECT_EQ(data_when_done(), (Floats{0.125, 0.0625, 8, 16, 0.5, 0.25}));
}

TEST_F(Executors, NoticeAddressesThatNewlyOverlap) {
  Floats values(2 * kLargeCount);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i + 1);
  float* data = upload(values);
  self_ = tensor(data, kLargeCount);
  out_ = tensor(data + kLargeCount, kLargeCount);
  aclOpExecutor* executor = repeatable_reciprocal();
  for (const int64_t shift : Integers{kLargeCount, 1, 0, 100, kLargeCount}) {
    EXPECT_OK(aclSetOutputTensorAddr(executor, 0, out_, data + shift));
    EXPECT_OK(launch(executor));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    for (int64_t i = kLargeCount - 1; i >= 0; --i) values[i + shift] = 1 / values[i];
    EXPECT_EQ(download(data, values.size()), values) << shift;
  }
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST_F(Executors, NumberAnInPlaceArgumentAsInputAndOutput) {
  aclTensor* other = tensor(data_ + 2, 2);
  aclOpExecutor* executor =
      prepare(aclnnInplaceRemainderTensorTensorGetWorkspaceSize, self_, other);
  for (const auto set :
       {aclSetInputTensorAddr, AclSetInputTensorAddr, aclSetTensorAddr, AclSetTensorAddr}) {
    EXPECT_OK(set(executor, 1, other, data_ + 1));
    EXPECT_REFUSED(set(executor, 2, other, data_), kInvalid, "index is 2");
  }
  float* moved = upload(Floats{7, 11});
  for (const auto set : {aclSetOutputTensorAddr, AclSetOutputTensorAddr}) {
    EXPECT_OK(set(executor, 0, self_, moved));
    EXPECT_REFUSED(set(executor, 1, other, data_), kInvalid, "index is 1");
  }
  EXPECT_REFUSED(aclSetTensorAddr(executor, 0, self_, nullptr), ACLNN_ERR_PARAM_NULLPTR, "addr");
  EXPECT_REFUSED(aclSetTensorAddr(executor, 0, tensor(data_, 3), data_), kInvalid, "selfRef");
  EXPECT_OK(aclnnInplaceRemainderTensorTensor(nullptr, 0, executor, stream()));
  EXPECT_EQ(data_when_done(), initial_);
  EXPECT_EQ(download(moved, 2), (Floats{3, 3}));
}

TEST_F(Executors, OwnCopiesOfTheirArgumentsAndLaunchFromAnyThread) {
  float divisor = 3;
  aclScalar* other = aclCreateScalar(&divisor, ACL_FLOAT);
  divisor = 100;
  aclTensor* self = create_vector(data_, ACL_FLOAT, 2);
  aclOpExecutor* executor = prepare(aclnnRemainderTensorScalarGetWorkspaceSize, self, other, out_);
  EXPECT_OK(aclDestroyTensor(self));
  EXPECT_OK(aclDestroyScalar(other));
  // These take the places of the destroyed ones.
  tensor(data_ + 2, 1);
  EXPECT_OK(aclDestroyScalar(aclCreateScalar(&divisor, ACL_FLOAT)));
  on_another_thread([&] { EXPECT_OK(aclnnRemainderTensorScalar(nullptr, 0, executor, stream())); });
  EXPECT_EQ(data_when_done(), (Floats{2, 4, 8, 16, 2, 1}));
}

TEST_F(Executors, PhaseOneTouchesNoData) {
  constexpr size_t kSize = 4096;
  void* sealed = mmap(nullptr, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(sealed, MAP_FAILED);
  aclTensor* real = tensor(static_cast<float*>(sealed), 1);
  aclTensor* integer = tensor(static_cast<int64_t*>(sealed), 1);
  for (aclOpExecutor* executor :
       {prepare(aclnnTakeGetWorkspaceSize, real, integer, real),
        prepare(aclnnRemainderTensorTensorGetWorkspaceSize, real, integer, real),
        prepare(aclnnInplaceUniformTensorGetWorkspaceSize, real, 0, 1, integer, integer, 0)}) {
    EXPECT_OK(aclDestroyAclOpExecutor(executor));
  }
  munmap(sealed, kSize);
}

TEST_F(Executors, ReadSeedTensorsWhenTheWorkRuns) {
  int64_t* words = upload(Integers{0, 0});
  Gate gate(stream());
  aclOpExecutor* from_tensors = prepare(aclnnInplaceUniformTensorGetWorkspaceSize, self_, 0, 1,
                                        tensor(words, 1), tensor(words + 1, 1), 4);
  aclOpExecutor* from_numbers = prepare(aclnnInplaceUniformGetWorkspaceSize, out_, 0, 1, 42, 12);
  EXPECT_OK(aclnnInplaceUniformTensor(nullptr, 0, from_tensors, stream()));
  EXPECT_OK(aclnnInplaceUniform(nullptr, 0, from_numbers, stream()));
  overwrite(words, {42, 8});
  gate.open();
  EXPECT_NE(data_when_done(), initial_);
  EXPECT_EQ(download(data_, 2), download(data_ + 4, 2));
}

TEST_F(Executors, ReportScratchThatCannotBeHadAsAFault) {
  // An output that overlaps itself is computed in a temporary first.
  self_ = out_ = tensor(data_, int64_t{1} << 53, 0);
  EXPECT_OK(launch(reciprocal()));
  EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_MEMORY_ALLOCATION, "scratch");
  EXPECT_EQ(data_when_done(), initial_);
}

}  // namespace
}  // namespace foothill::test
