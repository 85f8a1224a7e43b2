#include "check/chip/notes.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace foothill::check {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
void append_bytes(std::string& key, const T* const& pointer) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(uintptr_t)>>(pointer);
  key.append(bytes.data(), bytes.size());
}

// Each process names its chip, since a child may have been given another.
std::string line_of(const Settings& settings, const char* kind, Json fields) {
  fields["kind"] = kind;
  fields["chip"] = settings.presented_chip().soc_name;
  return fields.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace

void ChipNotes::add_call(const chips::Call& call, const chips::Ruling& ruling) {
  key_.clear();
  append_bytes(key_, current_call()->stem);
  append_bytes(key_, ruling.rule);
  for (const auto& [parameter, dtype] : call.arguments) {
    append_bytes(key_, parameter);
    key_ += static_cast<char>(dtype);
  }
  if (calls_.contains(key_)) return;
  calls_.insert(key_);
  Json fields{{"operator", current_call()->stem},
              {"arguments", Json::array()},
              {"verdict", name(ruling.verdict)},
              {"reason", nullptr}};
  for (const auto& [parameter, dtype] : call.arguments) {
    fields["arguments"].push_back({{"name", parameter}, {"dtype", name(dtype)}});
  }
  if (ruling.rule != nullptr) {
    fields["reason"] = explain(call, ruling, settings_.presented_chip()).cause;
  }
  reporter_.note(line_of(settings_, "call", std::move(fields)));
}

void ChipNotes::add_missing(const std::string& name, const python::Stack* stack) {
  add_once("missing", name, stack);
}

void ChipNotes::add_cpu_fallback(const std::string& name, const python::Stack* stack) {
  add_once("cpu_fallbacks", name, stack);
}

void ChipNotes::add_trap(const std::string& text, const python::Stack* stack) {
  add_once("traps", text, stack);
}

void ChipNotes::add_once(const char* kind, const std::string& name, const python::Stack* stack) {
  if (!others_.emplace(kind, name).second) return;
  Json fields{{"name", name}, {"file", nullptr}, {"line", nullptr}};
  if (stack != nullptr) {
    fields["file"] = stack->users_frame().file;
    fields["line"] = stack->users_frame().line;
  }
  reporter_.note(line_of(settings_, kind, std::move(fields)));
}

void ChipNotes::add_memory_use(int device, int64_t bytes) {
  Peak& peak = peaks_[device];
  peak.bytes = std::max(peak.bytes, bytes);
  if (peak.bytes - peak.noted > peak.noted / 100) note_peak(device, peak);
}

void ChipNotes::note_exact_peaks() {
  for (auto& [device, peak] : peaks_) {
    if (peak.bytes > peak.noted) note_peak(device, peak);
  }
}

void ChipNotes::note_peak(int device, Peak& peak) {
  peak.noted = peak.bytes;
  const std::optional<int64_t> card =
      settings_.device_memory ? settings_.device_memory : settings_.presented_chip().memory;
  reporter_.note(line_of(
      settings_, "memory",
      {{"device", device}, {"peak", peak.bytes}, {"capacity", card ? Json(*card) : Json()}}));
}

}  // namespace foothill::check
