// Findings for people.
#include <fmt/format.h>
#include <unistd.h>

#include "base/error.h"
#include "check/report/finding.h"

namespace foothill::check {
namespace {

constexpr size_t kFramesShown = 12;
// Of those beside the user's own, or of the framework's if there are no others.
constexpr size_t kOtherFramesShown = 4;
constexpr size_t kLongestFunction = 200;

// The names of templates can fill a screen.
std::string shortened(const std::string& function) {
  if (function.size() <= kLongestFunction) return function;
  size_t end = kLongestFunction;
  while (end > 0 && (static_cast<uint8_t>(function[end]) & 0xC0U) == 0x80) --end;
  return function.substr(0, end) + "...";
}

std::string describe(const Frame& frame) {
  const std::string where = frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line)
                                            : fmt::format("{}+{:#x}", frame.module, frame.offset);
  return printable(frame.function.empty() ? where : where + " in " + shortened(frame.function));
}

std::string describe(const Party& party, bool all_frames) {
  std::string text = fmt::format("  {} {}\n", party.caller.describe(), party.action);
  const std::span<const Frame> frames = shown_frames(*party.caller.site, all_frames);
  size_t first = 0;
  size_t others = 0;
  for (const Frame& frame : frames) {
    const bool is_first = frame.owner == frames.front().owner;
    const bool is_brief = !is_first || frame.owner == python::Owner::kFramework;
    if (!all_frames &&
        ++(is_brief ? others : first) > (is_brief ? kOtherFramesShown : kFramesShown)) {
      continue;
    }
    text += fmt::format("    {} {}\n", is_first ? "at" : "via", describe(frame));
  }
  return text;
}

}  // namespace

std::string as_text(const Finding& finding, int number, bool all_frames) {
  std::string text =
      fmt::format("foothill check: {} {} (finding {} of process {})\n  {}\n", name(finding.level),
                  name(finding.id), number, getpid(), printable(finding.message));
  if (const std::optional<Place>& place = finding.place) {
    text += fmt::format("  bytes [{}, {}) of {} bytes of {} memory at {:#x}\n", place->bytes.begin,
                        place->bytes.end, place->size, place->memory, place->address);
  }
  for (const Party& party : finding.parties) text += describe(party, all_frames);
  for (const Party& party : finding.background) text += describe(party, all_frames);
  return text + fmt::format("  to fix it: {}\n\n", finding.callers_advice());
}

}  // namespace foothill::check
