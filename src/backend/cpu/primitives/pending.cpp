// Scaffolding: a primitive that is written replaces its definition at link time.
#include "backend/cpu/primitives/primitives.h"
#include "base/error.h"

namespace foothill::cpu {
[[gnu::weak]] Outcome run(const Machine&, const Compress&, Operands) {
  fail(500000, "Compress is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const WeightGradient&, Operands) {
  fail(500000, "WeightGradient is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Resample&, Operands) {
  fail(500000, "Resample is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const GridSample&, Operands) {
  fail(500000, "GridSample is not written");
}
}  // namespace foothill::cpu
