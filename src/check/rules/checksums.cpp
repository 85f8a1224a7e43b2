#include "check/rules/checksums.h"

#include <fmt/format.h>

#include <string_view>

namespace foothill::check {
namespace {

constexpr size_t kMaxChecksums = 1024;

size_t hash_of(const std::byte* data, int64_t size) {
  return std::hash<std::string_view>()(std::string_view(reinterpret_cast<const char*>(data), size));
}

}  // namespace

void Checksums::add(const Block& block, Range bytes, const Pending& reader) {
  if (checksums_.size() == kMaxChecksums) {
    verify(checksums_.front());
    checksums_.pop_front();
  }
  const std::byte* backing = block.backing_of(bytes.begin);
  checksums_.push_back({reader, bytes, backing, hash_of(backing, bytes.size())});
}

void Checksums::remove_finished(const VectorClock& host) {
  remove_if([&](const Checksum& checksum) { return host.knows(checksum.reader.epoch); });
}

void Checksums::remove_from(Range bytes) {
  remove_if([&](const Checksum& checksum) { return !common(checksum.bytes, bytes).empty(); });
}

void Checksums::remove_if(FunctionRef<bool(const Checksum&)> is_due) {
  for (const Checksum& checksum : checksums_) {
    if (is_due(checksum)) verify(checksum);
  }
  std::erase_if(checksums_, is_due);
}

void Checksums::verify(const Checksum& checksum) {
  if (hash_of(checksum.backing, checksum.bytes.size()) == checksum.hash) return;
  const Pending& reader = checksum.reader;
  rule_state_.report(
      {Id::kMissingSync,
       fmt::format("the host changed pinned memory while {}, which {}, may not have "
                   "finished",
                   reader.caller.describe(), reader.use.describe()),
       {"synchronise the stream, or an event that is recorded after this call, before "
        "writing the buffer again; or give each copy a buffer of its own",
        "call synchronize() on the copy's stream before changing the pinned tensor, give each "
        "copy a tensor of its own, or leave out non_blocking=True"},
       {{reader.caller, reader.use.describe()}}},
      checksum.bytes);
}

}  // namespace foothill::check
