// Nothing here may use the runtime outside a scenario, since each runs in a forked child.
#include <pthread.h>

#include <numeric>

#include "aclnn/aclnn_base.h"
#include "aclnnop/aclnn_random.h"
#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_remainder.h"
#include "aclnnop/aclnn_renorm.h"
#include "aclnnop/aclnn_scatter.h"
#include "aclnnop/aclnn_scatter_nd.h"
#include "aclnnop/aclnn_take.h"
#include "aclnnop/aclnn_uniform.h"
#include "out_of_memory/sweep.h"
#include "support/files.h"

#define LAUNCH(Name, stream, ...)                                   \
  do {                                                              \
    uint64_t size = 0;                                              \
    aclOpExecutor* executor = nullptr;                              \
    SURVIVE(Name##GetWorkspaceSize(__VA_ARGS__, &size, &executor)); \
    SURVIVE(Name(nullptr, size, executor, stream));                 \
  } while (false)

namespace foothill::test {
namespace {

// A stream and one block of zeros, in which tensors lie.
class Bench {
 public:
  explicit Bench(size_t size) : size_(size) {
    EXPECT_OK(aclnnInit(nullptr));  // One scenario is enough for the many points of starting.
    SURVIVE(aclrtSetDevice(0));
    SURVIVE(aclrtGetMemInfo(ACL_HBM_MEM, &free_before_, &total_));
    SURVIVE(aclrtCreateStream(&stream));
    SURVIVE(aclrtMalloc(reinterpret_cast<void**>(&data), size, ACL_MEM_MALLOC_HUGE_FIRST));
    SURVIVE(aclrtMemset(data, size, 0, size));
  }

  // Each call takes the next part of the block, unless it says where.
  aclTensor* tensor(aclDataType type, const Integers& shape, const Integers& strides = {},
                    uint8_t* where = nullptr) {
    if (where == nullptr) {
      where = data + used_;
      used_ +=
          std::accumulate(shape.begin(), shape.end(), aclDataTypeSize(type), std::multiplies());
    }
    aclTensor*& made = tensors_.emplace_back();
    SURVIVE(made = aclCreateTensor(shape.data(), shape.size(), type,
                                   strides.empty() ? nullptr : strides.data(), 0, ACL_FORMAT_ND,
                                   shape.data(), shape.size(), where));
    return made;
  }

  // Returns the block's contents.
  Bytes finish() {
    Bytes result(size_);
    SURVIVE(aclrtMemcpy(result.data(), size_, data, size_, ACL_MEMCPY_DEVICE_TO_HOST));
    for (const aclTensor* made : tensors_) RELEASE(aclDestroyTensor(made));
    RELEASE(aclrtFree(data));
    RELEASE(aclrtDestroyStream(stream));
    size_t free_after = 0;
    SURVIVE(aclrtGetMemInfo(ACL_HBM_MEM, &free_after, &total_));
    EXPECT_EQ(free_after, free_before_);
    return result;
  }

  aclrtStream stream = nullptr;
  uint8_t* data = nullptr;

 private:
  size_t size_;
  size_t used_ = 0;
  size_t free_before_ = 0;
  size_t total_ = 0;
  std::vector<aclTensor*> tensors_;
};

void count_call(void* counter) { ++*static_cast<int*>(counter); }

TEST(OutOfMemory, WhileStartingAndMakingThings) {
  const TemporaryFolder folder;
  const std::string file = folder.write(
      "acl.json", R"({"dump": {"list": [1]}, "defaultDevice": {"default_device": 1}})");
  expect_to_survive_every_shortage([&] {
    int32_t device = 0;
    aclrtContext context = nullptr;
    aclrtStream stream = nullptr;
    void* pinned = nullptr;
    void* huge = nullptr;
    SURVIVE(aclInit(file.c_str()));
    SURVIVE(aclrtGetDevice(&device));
    SURVIVE(aclrtCreateContext(&context, 1));
    SURVIVE(aclrtCreateStreamWithConfig(&stream, 0, 0));
    SURVIVE(aclrtMallocHost(&pinned, 100));
    SURVIVE(aclrtMalloc(&huge, 4 << 20, ACL_MEM_MALLOC_HUGE_FIRST));
    RELEASE(aclrtFree(huge));
    RELEASE(aclrtFreeHost(pinned));
    RELEASE(aclrtDestroyStreamForce(stream));
    RELEASE(aclrtDestroyContext(context));
    RELEASE(aclrtResetDevice(1));
    RELEASE(aclFinalize());
    return Bytes{static_cast<uint8_t>(device)};
  });
}

TEST(OutOfMemory, WhileDescribing) {
  expect_to_survive_every_shortage([] {
    const Integers deep(12, 1);
    int64_t value = 3;
    aclTensor* tensor = nullptr;
    aclScalar* scalar = nullptr;
    aclIntArray* array = nullptr;
    aclTensorList* tensors = nullptr;
    aclScalarList* scalars = nullptr;
    SURVIVE(tensor = aclCreateTensor(deep.data(), 10, ACL_INT64, nullptr, 0, ACL_FORMAT_ND,
                                     deep.data(), 10, nullptr));
    SURVIVE(aclInitTensor(tensor, deep.data(), 12, ACL_INT64, deep.data(), 0, ACL_FORMAT_ND,
                          deep.data(), 12, nullptr));
    SURVIVE(scalar = aclCreateScalar(&value, ACL_INT64));
    SURVIVE(array = aclCreateIntArray(deep.data(), deep.size()));
    SURVIVE(tensors = aclCreateTensorList(&tensor, 1));
    SURVIVE(scalars = aclCreateScalarList(&scalar, 1));
    int64_t* shape = nullptr;
    uint64_t rank = 0;
    SURVIVE(aclGetViewShape(tensor, &shape, &rank));
    Bytes result(shape, shape + rank);
    delete[] shape;
    RELEASE(aclDestroyIntArray(array));
    RELEASE(aclDestroyTensorList(tensors));
    RELEASE(aclDestroyScalarList(scalars));
    return result;
  });
}

TEST(OutOfMemory, WithCopiesEventsAndCallbacksQueued) {
  expect_to_survive_every_shortage([] {
    Bench bench(256);
    Bytes source(64);
    std::iota(source.begin(), source.end(), 1);
    aclrtEvent event = nullptr;
    aclrtStream other = nullptr;
    int calls_due = 0;
    int calls_made = 0;
    SURVIVE(aclrtCreateEvent(&event));
    SURVIVE(aclrtCreateStream(&other));
    SURVIVE(aclrtSubscribeReport(pthread_self(), bench.stream));
    run_queued(bench.stream, [&] {
      SURVIVE(aclrtMemsetAsync(bench.data, 256, 7, 256, bench.stream));
      SURVIVE(aclrtMemcpyAsync(bench.data, 64, source.data(), 64, ACL_MEMCPY_HOST_TO_DEVICE,
                               bench.stream));
      SURVIVE(aclrtMemcpy2dAsync(bench.data + 4, 16, bench.data, 8, 8, 8,
                                 ACL_MEMCPY_DEVICE_TO_DEVICE, bench.stream));
      SURVIVE(aclrtLaunchCallback(count_call, &calls_made, ACL_CALLBACK_NO_BLOCK, bench.stream));
      ++calls_due;
      SURVIVE(aclrtRecordEvent(event, bench.stream));
      SURVIVE(aclrtStreamWaitEvent(other, event));
    });
    SURVIVE(aclrtProcessReport(0));
    RELEASE(aclrtUnSubscribeReport(pthread_self(), bench.stream));
    EXPECT_EQ(calls_made, calls_due);
    RELEASE(aclrtSynchronizeDevice());
    RELEASE(aclrtDestroyEvent(event));
    RELEASE(aclrtDestroyStream(other));
    return bench.finish();
  });
}

// Sizes for the thread pool, and layouts that need scratch memory.
TEST(OutOfMemory, WithEachKindOfOperatorQueued) {
  constexpr int64_t kSide = 260;
  expect_to_survive_every_shortage([] {
    Bench bench(kSide * kSide * 20);
    const Integers square{kSide, kSide};
    const Integers transposed{1, kSide};
    aclTensor* values = bench.tensor(ACL_FLOAT16, square);
    aclTensor* index = bench.tensor(ACL_INT32, square);
    aclTensor* first = bench.tensor(ACL_FLOAT16, square, transposed);
    aclTensor* second = bench.tensor(ACL_FLOAT16, square);
    aclTensor* third = bench.tensor(ACL_FLOAT16, square);
    aclTensor* rows = bench.tensor(ACL_INT32, {kSide, 1});
    aclTensor* turned_values = bench.tensor(ACL_FLOAT16, square, transposed, bench.data);
    // With this rank, an executor that is left behind holds memory.
    aclTensor* deep_values =
        bench.tensor(ACL_FLOAT16, {kSide, 1, 1, 1, 1, 1, 1, 1, 1, 2}, {}, bench.data);
    float two = 2;
    aclScalar* scalar = nullptr;
    SURVIVE(scalar = aclCreateScalar(&two, ACL_FLOAT));
    run_queued(bench.stream, [&] {
      LAUNCH(aclnnInplaceUniform, bench.stream, values, 1, 9, 5, 0);
      LAUNCH(aclnnInplaceRandom, bench.stream, index, 0, kSide, 6, 0);
      LAUNCH(aclnnInplaceRandom, bench.stream, rows, 0, kSide, 7, 0);
      LAUNCH(aclnnReciprocal, bench.stream, turned_values, values);
      LAUNCH(aclnnTake, bench.stream, deep_values, index, first);
      LAUNCH(aclnnScatter, bench.stream, values, 0, index, first, 1, second);
      LAUNCH(aclnnScatterNd, bench.stream, second, rows, first, third);
      LAUNCH(aclnnInplaceRenorm, bench.stream, third, scalar, 1, scalar);
      LAUNCH(aclnnInplaceRemainderTensorScalar, bench.stream, second, scalar);
    });
    RELEASE(aclDestroyScalar(scalar));
    return bench.finish();
  });
}

}  // namespace
}  // namespace foothill::test
