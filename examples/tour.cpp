// A tour of the core operators. It uses only the AscendCL and aclnn APIs, nothing of Foothill's.
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <numeric>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_random.h"
#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_remainder.h"
#include "aclnnop/aclnn_renorm.h"
#include "aclnnop/aclnn_scatter.h"
#include "aclnnop/aclnn_scatter_nd.h"
#include "aclnnop/aclnn_take.h"
#include "aclnnop/aclnn_uniform.h"

namespace {

void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::cerr << "error " << status << ": " << aclGetRecentErrMsg() << '\n';
  std::exit(EXIT_FAILURE);
}

// Device memory with a row-major descriptor.
template <class T, aclDataType DataType>
class Tensor {
 public:
  Tensor(const std::vector<int64_t>& shape, const std::vector<T>& values) : count_(values.size()) {
    std::vector<int64_t> strides(shape.size());
    std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1},
                        std::multiplies<>());
    check(aclrtMalloc(&data_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMemcpy(data_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE));
    descriptor_ = aclCreateTensor(shape.data(), shape.size(), DataType, strides.data(), 0,
                                  ACL_FORMAT_ND, shape.data(), shape.size(), data_);
  }
  ~Tensor() {
    aclDestroyTensor(descriptor_);
    aclrtFree(data_);
  }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;

  aclTensor* get() const { return descriptor_; }

  void print(const char* label) const {
    std::vector<T> values(count_);
    check(aclrtMemcpy(values.data(), bytes(), data_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST));
    std::cout << label;
    for (const T value : values) std::cout << ' ' << value;
    std::cout << '\n';
  }

 private:
  size_t bytes() const { return count_ * sizeof(T); }

  size_t count_;
  void* data_ = nullptr;
  aclTensor* descriptor_ = nullptr;
};

using Floats = Tensor<float, ACL_FLOAT>;
using Integers = Tensor<int64_t, ACL_INT64>;

// Both phases of an operator, and the wait for its result. Returns the status of the wait.
template <class Prepare, class Launch, class... Args>
int run(aclrtStream stream, Prepare prepare, Launch launch, Args... args) {
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  check(prepare(args..., &workspace_size, &executor));
  void* workspace = nullptr;
  if (workspace_size > 0) check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  check(launch(workspace, workspace_size, executor, stream));
  const int status = aclrtSynchronizeStream(stream);
  if (workspace != nullptr) check(aclrtFree(workspace));
  return status;
}

void draw_random_numbers(aclrtStream stream) {
  const Integers dice({8}, std::vector<int64_t>(8));
  check(
      run(stream, aclnnInplaceRandomGetWorkspaceSize, aclnnInplaceRandom, dice.get(), 1, 7, 42, 0));
  dice.print("Random      eight dice                     ->");

  const Floats noise({4}, std::vector<float>(4));
  check(run(stream, aclnnInplaceUniformGetWorkspaceSize, aclnnInplaceUniform, noise.get(), 0.0, 1.0,
            42, 12));
  noise.print("Uniform     four from [0, 1)               ->");
}

void do_arithmetic(aclrtStream stream) {
  const Floats values({4}, {1, 2, -4, 0});
  check(run(stream, aclnnInplaceReciprocalGetWorkspaceSize, aclnnInplaceReciprocal, values.get()));
  values.print("Reciprocal  1 / [1 2 -4 0]                 ->");

  const Integers dividends({2, 2}, {7, 7, -7, -7});
  const Integers divisors({2}, {3, -3});
  check(run(stream, aclnnInplaceRemainderTensorTensorGetWorkspaceSize,
            aclnnInplaceRemainderTensorTensor, dividends.get(), divisors.get()));
  dividends.print("Remainder   [[7 7] [-7 -7]] mod [3 -3]     ->");

  const Floats rows({2, 2}, {3, 4, 30, 40});
  float order = 2;
  float limit = 10;
  aclScalar* p = aclCreateScalar(&order, ACL_FLOAT);
  aclScalar* max_norm = aclCreateScalar(&limit, ACL_FLOAT);
  check(run(stream, aclnnInplaceRenormGetWorkspaceSize, aclnnInplaceRenorm, rows.get(), p, 0,
            max_norm));
  rows.print("Renorm      [[3 4] [30 40]] to length 10   ->");
  aclDestroyScalar(p);
  aclDestroyScalar(max_norm);
}

void use_indices(aclrtStream stream) {
  const Floats sums({3}, {0, 0, 0});
  const Integers bins({4}, {2, 0, 2, 1});
  const Floats amounts({4}, {10, 20, 30, 40});
  constexpr int64_t kAdd = 1;
  check(run(stream, aclnnInplaceScatterGetWorkspaceSize, aclnnInplaceScatter, sums.get(), 0,
            bins.get(), amounts.get(), kAdd));
  sums.print("Scatter     add [10 20 30 40] at [2 0 2 1] ->");

  const Floats table({3, 2}, {1, 2, 3, 4, 5, 6});
  const Integers row({1, 1}, {1});
  const Floats zeros({1, 2}, {0, 0});
  check(run(stream, aclnnScatterNdGetWorkspaceSize, aclnnScatterNd, table.get(), row.get(),
            zeros.get(), table.get()));
  table.print("ScatterNd   clear row 1 of three           ->");

  const Integers positions({2}, {3, 0});
  const Floats taken({2}, {0, 0});
  check(run(stream, aclnnTakeGetWorkspaceSize, aclnnTake, amounts.get(), positions.get(),
            taken.get()));
  taken.print("Take        [10 20 30 40] at [3 0]         ->");

  const Integers too_far({2}, {1, 4});
  const int status =
      run(stream, aclnnTakeGetWorkspaceSize, aclnnTake, amounts.get(), too_far.get(), taken.get());
  std::cout << "\nA bad index, on purpose, gives " << status << " and says why:\n  "
            << aclGetRecentErrMsg() << '\n';
}

}  // namespace

int main() {
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  aclrtStream stream = nullptr;
  check(aclrtCreateStream(&stream));
  std::cout << "Device 0 is an " << aclrtGetSocName() << ".\n\n";

  draw_random_numbers(stream);
  do_arithmetic(stream);
  use_indices(stream);

  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());
}
