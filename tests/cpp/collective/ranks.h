// Runs a group, with a process for each rank. The tests' own process never uses the library.
#pragma once

#include <numeric>

#include "api/client.h"
#include "hccl/hccl.h"
#include "support/processes.h"

namespace foothill::test {

// A rank that has the root info, and has not used it yet.
struct Applicant : Client {
  Applicant(int position, int ranks, const HcclRootInfo& root)
      : rank(position), size(ranks), info(root) {}

  const int rank;
  const int size;
  HcclRootInfo info;
};

struct Rank : Applicant {
  Rank(int position, int ranks, const HcclRootInfo& root);
  ~Rank();
  Rank(const Rank&) = delete;
  Rank& operator=(const Rank&) = delete;

  void synchronize() const { EXPECT_OK(aclrtSynchronizeStream(stream())); }
  template <class T>
  std::vector<T> result(const T* data, size_t count) const {
    synchronize();
    return download(data, count);
  }
  HcclResult sum(float* data, uint64_t count) const {
    return HcclAllReduce(data, data, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, stream());
  }

  HcclComm comm = nullptr;
};

// The first process makes the root info. None ends before all are done, unless it calls `die`.
void run_applicants(int size, const std::function<void(Applicant&)>& body,
                    const Environment& environment = {});
void run_ranks(int size, const std::function<void(Rank&)>& body,
               const Environment& environment = {});

// Returns once all others are done, or wait here too.
void await_the_others();
[[noreturn]] void die();

inline Floats counting_from(float first, size_t count) {
  Floats values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace foothill::test
