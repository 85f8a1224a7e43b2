#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/layout.h"
#include "check/report/sites.h"

namespace foothill::check {

enum class Id : uint8_t {
  kOutOfBounds,
  kUseAfterFree,
  kHostPointer,
  kHostAccess,
  kStreamRace,
  kMissingSync,
  kUninitializedRead,
  kIndexRange,
  kExecutorReuse,
  kWorkspace,
  kContext,
  kLeak,
  kPortability,
  kCollectiveMismatch,
  kInvalidHandle,
  kNonFinite,
  kChipLimit,
};

// In the order of Id. Users' files hold these, so none may change.
inline constexpr auto kIdNames = std::to_array<std::string_view>(
    {"out-of-bounds", "use-after-free", "host-pointer", "host-access", "stream-race",
     "missing-sync", "uninitialized-read", "index-range", "executor-reuse", "workspace", "context",
     "leak", "portability", "collective-mismatch", "invalid-handle", "non-finite", "chip-limit"});

inline std::string_view name(Id id) { return kIdNames[static_cast<size_t>(id)]; }

enum class Level : uint8_t { kError, kWarning };

inline std::string_view name(Level level) { return level == Level::kError ? "error" : "warning"; }

struct Party {
  Caller caller;
  std::string action;  // Such as "writes out".
};

struct Place {
  const char* memory;  // "device", "pinned" or "host".
  int64_t address;     // Of the allocation; for ordinary host memory, of the bytes.
  int64_t size;
  Range bytes;  // From the address.
};

// How to fix a finding, in the terms of the C API and in PyTorch's.
struct Advice {
  // NOLINTNEXTLINE(google-explicit-constructor): most advice is the same for both.
  constexpr Advice(const char* for_all) : for_c(for_all), for_pytorch(for_all) {}
  constexpr Advice(const char* in_c, const char* in_pytorch)
      : for_c(in_c), for_pytorch(in_pytorch) {}

  const char* for_c;
  const char* for_pytorch;
};

// Two findings are repeats of one if their ids, advice and parties are the same.
struct Finding {
  Id id;
  std::string message;
  Advice advice;
  std::vector<Party> parties;
  Level level = Level::kError;
  std::optional<Place> place = {};
  std::vector<Party> background = {};  // Such as who allocated the memory.

  // PyTorch's, unless the program's own code has made one of the calls.
  const char* callers_advice() const;
};

// The frames that a finding shows. Without `all`, the framework's are left out if there are others.
std::span<const Frame> shown_frames(const Site& site, bool all);

// Both end with a line break. `number` counts a process's findings from 1.
std::string as_text(const Finding& finding, int number, bool all_frames);
std::string as_json(const Finding& finding, int number, bool all_frames);
std::string repeats_as_json(const Finding& finding, int number, int64_t count);

}  // namespace foothill::check
