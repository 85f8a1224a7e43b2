#include "collective/call.h"

#include <fmt/format.h>

#include <array>

namespace foothill::collective {
namespace {

// In the order of Kind.
constexpr std::array kFunctions{
    "HcclAllReduce", "HcclReduce",     "HcclReduceScatter", "HcclBroadcast", "HcclAllGather",
    "HcclScatter",   "HcclAlltoAll",   "HcclAlltoAllV",     "HcclBarrier",   "HcclSend",
    "HcclRecv",      "HcclAllGatherV", "HcclReduceScatterV"};
constexpr std::array kReducers{"sum", "product", "max", "min"};

}  // namespace

bool Call::makes_sense() const {
  return static_cast<size_t>(kind) < kFunctions.size() && ordinal(dtype) < kDTypeSizes.size() &&
         static_cast<size_t>(reducer) < kReducers.size();
}

const char* Call::function() const { return kFunctions[static_cast<size_t>(kind)]; }

std::string Call::arguments() const {
  if (kind == Kind::kBarrier) return "";
  std::string text = has_parts() ? name(dtype) : fmt::format("{} {}", count, name(dtype));
  if (reduces()) text += fmt::format(", {}", kReducers[static_cast<size_t>(reducer)]);
  if (kind == Kind::kReduce || kind == Kind::kBroadcast || kind == Kind::kScatter) {
    text += fmt::format(", root {}", root);
  }
  return text;
}

std::string Call::describe() const { return fmt::format("{}({})", function(), arguments()); }

}  // namespace foothill::collective
