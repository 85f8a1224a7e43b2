// Times whole calls on 8 elements beside libtorch's, and prints a line of JSON for each operator.
// The argument is the seconds to spend on each timing.
#include "calls.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <numeric>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_random.h"
#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_remainder.h"
#include "aclnnop/aclnn_renorm.h"
#include "aclnnop/aclnn_scatter.h"
#include "aclnnop/aclnn_uniform.h"

namespace {

void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::cerr << aclGetRecentErrMsg() << '\n';
  std::exit(EXIT_FAILURE);
}

template <class T>
void* upload(const std::vector<T>& values) {
  void* data = nullptr;
  const size_t bytes = values.size() * sizeof(T);
  check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  return data;
}

struct Destroy {
  void operator()(aclTensor* tensor) const { check(aclDestroyTensor(tensor)); }
  void operator()(aclScalar* scalar) const { check(aclDestroyScalar(scalar)); }
};

std::unique_ptr<aclTensor, Destroy> tensor(void* data, aclDataType dtype = ACL_FLOAT,
                                           int64_t rows = 1) {
  const std::array<int64_t, 2> shape{rows, kElements / rows};
  const std::array<int64_t, 2> strides{kElements / rows, 1};
  const size_t rank = rows == 1 ? 1 : 2;
  return std::unique_ptr<aclTensor, Destroy>(aclCreateTensor(
      &shape[2 - rank], rank, dtype, &strides[2 - rank], 0, ACL_FORMAT_ND, &kElements, 1, data));
}

std::unique_ptr<aclScalar, Destroy> scalar(double value) {
  return std::unique_ptr<aclScalar, Destroy>(aclCreateScalar(&value, ACL_DOUBLE));
}

Calls foothill_calls(aclrtStream stream) {
  const auto run = [stream](auto prepare, auto launch, auto... arguments) {
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    check(prepare(arguments..., &workspace_size, &executor));
    check(launch(nullptr, workspace_size, executor, stream));
  };
  const auto floats = [](float value) { return upload(std::vector<float>(kElements, value)); };
  void* other = floats(2);
  std::vector<int64_t> positions(kElements);
  std::iota(positions.begin(), positions.end(), 0);
  void* index = upload(positions);
#define RUN(Name, ...) run(aclnn##Name##GetWorkspaceSize, aclnn##Name, __VA_ARGS__)
  return {
      {"reciprocal", [=, self = floats(3)] { RUN(InplaceReciprocal, tensor(self).get()); }},
      {"remainder",
       [=, self = floats(3)] {
         RUN(InplaceRemainderTensorTensor, tensor(self).get(), tensor(other).get());
       }},
      {"remainder by scalar",
       [=, self = floats(3)] {
         RUN(InplaceRemainderTensorScalar, tensor(self).get(), scalar(2).get());
       }},
      {"renorm",
       [=, self = floats(3)] {
         RUN(InplaceRenorm, tensor(self, ACL_FLOAT, 2).get(), scalar(2).get(), 0, scalar(1).get());
       }},
      {"scatter",
       [=, self = floats(3)] {
         RUN(InplaceScatter, tensor(self).get(), 0, tensor(index, ACL_INT64).get(),
             tensor(other).get(), 0);
       }},
      {"random", [=, self = floats(3)] { RUN(InplaceRandom, tensor(self).get(), 0, 1000, 1, 0); }},
      {"uniform",
       [=, self = floats(3)] { RUN(InplaceUniform, tensor(self).get(), 0.0, 1.0, 1, 0); }},
  };
#undef RUN
}

using Clock = std::chrono::steady_clock;

// Nanoseconds for each of a batch of calls, with `finish` once at the end.
template <class Call, class Finish>
double time_batch(const Call& call, const Finish& finish) {
  constexpr int kBatch = 1000;
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < kBatch; ++i) call();
  finish();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count() / kBatch;
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  const std::chrono::duration<double> budget(3 * (argc > 1 ? std::strtod(argv[1], nullptr) : 0.5));
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  aclrtStream stream = nullptr;
  check(aclrtCreateStream(&stream));
  const auto synchronize = [&] { check(aclrtSynchronizeStream(stream)); };

  const Calls peers = libtorch_calls();
  for (const auto& entry : foothill_calls(stream)) {
    const auto& call = entry.second;
    std::vector<double> streamed;
    std::vector<double> synchronized;
    std::vector<double> peer;
    const Clock::time_point start = Clock::now();
    do {
      streamed.push_back(time_batch(call, synchronize));
      synchronized.push_back(time_batch([&] { call(), synchronize(); }, [] {}));
      peer.push_back(time_batch(peers.at(entry.first), [] {}));
    } while (Clock::now() - start < budget);
    std::cout << R"({"name": ")" << entry.first << R"(", "foothill": )" << median(streamed)
              << R"(, "foothill_synchronized": )" << median(synchronized) << R"(, "libtorch": )"
              << median(peer) << "}\n";
  }
}
