#include "backend/cuda/fault_log.h"

#include <string>

#include "backend/cuda/status.h"
#include "plan/index_fault.h"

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

}  // namespace

void FaultLog::FreeFlag::operator()(volatile int* flag) const {
  disregard(cudaFreeHost(const_cast<int*>(flag)));
}

FaultSink FaultLog::sink_for(const char* operator_name, const Step& step) {
  if (flag_ == nullptr) {
    record_.emplace(machine_, sizeof(FaultRecord)).clear();
    void* flag = nullptr;
    check(cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped), "cudaHostAlloc");
    flag_.reset(static_cast<int*>(flag));
    *flag_ = 0;
  }
  return {record_->as<FaultRecord>(), flag_.get(), ++steps_, {operator_name, index_rule(step)}};
}

std::optional<Error> FaultLog::take() {
  if (flag_ == nullptr || *flag_ == 0) return std::nullopt;
  machine_.gpu.make_current();
  FaultRecord record{};
  check(
      cudaMemcpyAsync(&record, record_->data(), sizeof record, cudaMemcpyDefault, machine_.stream),
      "cudaMemcpyAsync");
  record_->clear();
  check(cudaStreamSynchronize(machine_.stream), "cudaStreamSynchronize");
  *flag_ = 0;
  const Error fault = index_fault(record.origin.rule, decode(record));
  return Error(fault.status(), std::string(record.origin.operator_name) + ": " + fault.what());
}

}  // namespace foothill::cuda
