#include "check/rules/seals.h"

#include <fmt/format.h>

#include <string_view>

namespace foothill::check {
namespace {

constexpr size_t kMaxSeals = 1024;

size_t hash_of(const std::byte* data, int64_t size) {
  return std::hash<std::string_view>()(std::string_view(reinterpret_cast<const char*>(data), size));
}

}  // namespace

void Seals::add(const Block& block, Range bytes, const Pending& reader) {
  if (seals_.size() == kMaxSeals) {
    verify(seals_.front());
    seals_.pop_front();
  }
  const std::byte* backing = block.backing_of(bytes.begin);
  seals_.push_back({reader, bytes, backing, hash_of(backing, bytes.size())});
}

void Seals::remove_finished(const VectorClock& host) {
  remove_if([&](const Seal& seal) { return host.knows(seal.reader.epoch); });
}

void Seals::remove_from(Range bytes) {
  remove_if([&](const Seal& seal) { return !common(seal.bytes, bytes).empty(); });
}

void Seals::remove_if(FunctionRef<bool(const Seal&)> is_due) {
  for (const Seal& seal : seals_) {
    if (is_due(seal)) verify(seal);
  }
  std::erase_if(seals_, is_due);
}

void Seals::verify(const Seal& seal) {
  if (hash_of(seal.backing, seal.bytes.size()) == seal.hash) return;
  const Pending& reader = seal.reader;
  scene_.report(
      {Id::kMissingSync,
       fmt::format("the host changed pinned memory while {}, which {}, may not have "
                   "finished",
                   reader.caller.describe(), reader.use.describe()),
       {"synchronise the stream, or an event that is recorded after this call, before "
        "writing the buffer again; or give each copy a buffer of its own",
        "call synchronize() on the copy's stream before changing the pinned tensor, give each "
        "copy a tensor of its own, or leave out non_blocking=True"},
       {{reader.caller, reader.use.describe()}}},
      seal.bytes);
}

}  // namespace foothill::check
