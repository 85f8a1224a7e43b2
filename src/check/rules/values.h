// Rules on the values that an operator is given: index-range, and portability.
#pragma once

#include <vector>

#include "check/report/finding.h"
#include "plan/observer.h"

namespace foothill::check {

// Whether the step has values that matter, and they exist before its plan runs.
bool can_inspect(const Step& step);

struct Observation {
  Finding finding;
  Range bytes;  // At the program's addresses.
};

// Reads the arguments, so call it when the plan is about to run. `readable` is where they truly
// are.
std::vector<Observation> inspect(const Plan& plan, const Arguments& arguments,
                                 const Addresses& readable, const Caller& launcher);

// Where indices could not be inspected, the back end's fault is traced to the launches that it may
// have come from.
class Suspects {
 public:
  void add(const StreamInfo& stream, const Caller& launcher);
  // Nothing if none of them can have caused it.
  std::optional<Finding> blame(const StreamInfo& stream, const Error& fault) const;
  void acquit(const StreamInfo& stream) { by_stream_.erase(stream.number); }

 private:
  std::map<uint64_t, std::vector<Caller>> by_stream_;
};

}  // namespace foothill::check
