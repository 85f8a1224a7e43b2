#include "backend/cuda/fault_log.h"

#include <mutex>
#include <string>
#include <vector>

#include "backend/cuda/status.h"
#include "plan/index_fault.h"
#include "plan/step.h"

namespace foothill::cuda {
namespace {

BadIndex decode(const FaultRecord& record) {
  constexpr unsigned kBits = FaultRecord::kPieceBits;
  Word value = 0;
  for (size_t piece = 0; piece < record.pieces.size(); ++piece) {
    value |= (record.pieces[piece] & ((Word{1} << kBits) - 1)) << (piece * kBits);
  }
  return {static_cast<int64_t>(~record.pieces[0] >> kBits), static_cast<int64_t>(value)};
}

using Subject = FaultOrigin::Subject;

std::optional<FaultOrigin> origin_of(const char* operator_name, const Step& step) {
  if (step.index() != nullptr) return {{operator_name, Subject::kIndex, step.index_rule()}};
  if (std::holds_alternative<Attention>(step.primitive) && step.has(Attention::kBlockTable)) {
    const int64_t pages = step[Attention::kBlockTable].shape()[1];
    return {
        {operator_name, Subject::kBlockTable, {1, {pages}, 1, {step[Attention::kKey].shape()[0]}}}};
  }
  if (std::holds_alternative<GroupedMatmul>(step.primitive)) {
    const int64_t rows = step[GroupedMatmul::kA].shape()[step.output.rank() == 2 ? 0 : 1];
    return {{operator_name, Subject::kGroupEnd, {1, {rows + 1}, 1, {rows}}}};
  }
  return std::nullopt;
}

Error fault_of(const FaultOrigin& origin, BadIndex bad) {
  const IndexRule& rule = origin.rule;
  if (origin.subject == Subject::kIndex) return index_fault(rule, bad);
  const auto describe = origin.subject == Subject::kBlockTable ? block_fault : group_fault;
  return describe(bad.position / rule.shape[0], bad.position % rule.shape[0], bad.value,
                  rule.limits[0]);
}

// Flags are never given back to CUDA, since that would wait for the whole GPU.
class FlagPool {
 public:
  volatile int* take() {
    const std::lock_guard lock(mutex_);
    if (unused_.empty()) add_page();
    volatile int* flag = unused_.back();
    unused_.pop_back();
    *flag = 0;
    return flag;
  }

  void give_back(volatile int* flag) {
    const std::lock_guard lock(mutex_);
    unused_.push_back(flag);
  }

 private:
  void add_page() {
    constexpr size_t kFlags = 1024;
    unused_.reserve(unused_.capacity() + kFlags);  // So that giving back cannot fail.
    void* page = nullptr;
    check(cudaHostAlloc(&page, kFlags * sizeof(int), cudaHostAllocPortable | cudaHostAllocMapped),
          "cudaHostAlloc");
    for (size_t i = 0; i < kFlags; ++i) unused_.push_back(static_cast<int*>(page) + i);
  }

  std::mutex mutex_;
  std::vector<volatile int*> unused_;
};

FlagPool& flags = *new FlagPool;

}  // namespace

void FaultLog::FreeFlag::operator()(volatile int* flag) const { flags.give_back(flag); }

FaultSink FaultLog::sink_for(const char* operator_name, const Step& step) {
  const std::optional<FaultOrigin> origin = origin_of(operator_name, step);
  if (!origin) return {};
  if (flag_ == nullptr) {
    record_.emplace(machine_, sizeof(FaultRecord)).clear();
    flag_.reset(flags.take());
  }
  return {record_->as<FaultRecord>(), flag_.get(), ++steps_, *origin};
}

std::optional<Error> FaultLog::take() {
  if (flag_ == nullptr || *flag_ == 0) return std::nullopt;
  FaultRecord record{};
  check(
      cudaMemcpyAsync(&record, record_->data(), sizeof record, cudaMemcpyDefault, machine_.stream),
      "cudaMemcpyAsync");
  record_->clear();
  check(cudaStreamSynchronize(machine_.stream), "cudaStreamSynchronize");
  *flag_ = 0;
  const Error fault = fault_of(record.origin, decode(record));
  return Error(fault.status(), std::string(record.origin.operator_name) + ": " + fault.what());
}

}  // namespace foothill::cuda
