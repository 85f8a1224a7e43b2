// The facts from which `foothill check` tells whether the program would run on the chip. Each goes
// to the ledger when it is first seen, so that a crash loses none. cli/chip_summary.cpp reads them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_set>

#include "check/report/reporter.h"
#include "chips/verdict.h"

namespace foothill::check {

class ChipNotes {
 public:
  ChipNotes(const Settings& settings, Reporter& reporter)
      : settings_(settings), reporter_(reporter) {}

  // Calls are distinct if their operators, their dtypes or the rules that they break differ.
  void add_call(const chips::Call& call, const chips::Ruling& ruling);

  // The stack, which may be null, is that of the first time.
  void add_missing(const std::string& name, const python::Stack* stack);
  void add_cpu_fallback(const std::string& name, const python::Stack* stack);
  void add_trap(const std::string& text, const python::Stack* stack);

  void add_memory_request(int device, int64_t size, int64_t total, bool is_granted);
  // Until then, a noted peak may be up to 1% too low.
  void note_exact_peaks();

 private:
  struct Peak {
    int64_t bytes = 0;
    int64_t noted = 0;
  };

  void add_once(const char* kind, const std::string& name, const python::Stack* stack);
  void note_peak(Peak& peak);

  const Settings& settings_;
  Reporter& reporter_;
  std::string key_;  // Reused, so that a repeated call allocates nothing.
  std::unordered_set<std::string> calls_;
  std::set<std::pair<std::string_view, std::string>> others_;
  std::map<int, Peak> peaks_;
  std::set<int64_t> refused_sizes_;
};

}  // namespace foothill::check
