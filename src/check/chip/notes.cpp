#include "check/chip/notes.h"

#include <unistd.h>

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
  const std::optional<int64_t> card =
      settings.device_memory ? settings.device_memory : settings.presented_chip().memory;
  fields["capacity"] = card ? Json(*card) : Json();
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

void ChipNotes::add_memory_request(int device, int64_t size, int64_t total, bool is_granted) {
  // A pool that is refused gives its cache back and asks again, which takes the refusal back.
  if (is_granted ? refused_sizes_.erase(size) > 0 : refused_sizes_.insert(size).second) {
    reporter_.note(line_of(settings_, "unmet",
                           {{"pid", getpid()}, {"size", size}, {"total", is_granted ? 0 : total}}));
  }
  if (!is_granted) return;
  Peak& peak = peaks_[device];
  peak.bytes = std::max(peak.bytes, total);
  if (peak.bytes - peak.noted > peak.noted / 100) note_peak(peak);
}

void ChipNotes::note_exact_peaks() {
  for (auto& [device, peak] : peaks_) {
    if (peak.bytes > peak.noted) note_peak(peak);
  }
}

void ChipNotes::note_peak(Peak& peak) {
  peak.noted = peak.bytes;
  reporter_.note(line_of(settings_, "memory", {{"peak", peak.bytes}}));
}

}  // namespace foothill::check
