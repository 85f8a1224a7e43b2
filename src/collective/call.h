// What the ranks have to agree on before they move data.
#pragma once

#include <cstdint>
#include <string>

#include "base/dtype.h"

namespace foothill::collective {

enum class Kind : uint8_t {
  kAllReduce,
  kReduce,
  kReduceScatter,
  kBroadcast,
  kAllGather,
  kScatter,
  kAllToAll,
  kAllToAllV,
  kBarrier,
  kSend,
  kReceive,
  kAllGatherV,
  kReduceScatterV,
};

// In the order of HcclReduceOp.
enum class Reducer : uint8_t { kSum, kProduct, kMax, kMin };

// The ranks send each other these bytes. What a kind does not use keeps its default.
struct Call {
  Kind kind = Kind::kBarrier;
  DType dtype = DType::kU8;
  Reducer reducer = Reducer::kSum;
  uint8_t unused = 0;
  int32_t root = 0;
  int64_t count = 0;

  bool operator==(const Call&) const = default;

  bool reduces() const { return kind <= Kind::kReduceScatter || kind == Kind::kReduceScatterV; }
  bool has_parts() const { return kind == Kind::kAllToAllV || kind >= Kind::kAllGatherV; }
  int64_t bytes() const { return count * size_of(dtype); }
  // Whether another process's bytes can be described.
  bool makes_sense() const;

  const char* function() const;
  // Such as "8 float32, sum". Empty for a barrier.
  std::string arguments() const;
  // The function with its arguments.
  std::string describe() const;
};

}  // namespace foothill::collective
