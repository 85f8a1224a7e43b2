// Scaffolding: a primitive that is written replaces its definition at link time.
#include "backend/cpu/primitives/primitives.h"
#include "base/error.h"

namespace foothill::cpu {
[[gnu::weak]] Outcome run(const Machine&, const Iota&, Operands) {
  fail(500000, "Iota is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Literal&, Operands) {
  fail(500000, "Literal is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Normalize&, Operands) {
  fail(500000, "Normalize is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Reduce&, Operands) {
  fail(500000, "Reduce is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Scan&, Operands) {
  fail(500000, "Scan is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Sort&, Operands) {
  fail(500000, "Sort is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const GatherSlices&, Operands) {
  fail(500000, "GatherSlices is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Matmul&, Operands) {
  fail(500000, "Matmul is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const QuantizedMatmul&, Operands) {
  fail(500000, "QuantizedMatmul is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const SolveTriangular&, Operands) {
  fail(500000, "SolveTriangular is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Convolution&, Operands) {
  fail(500000, "Convolution is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Pool&, Operands) {
  fail(500000, "Pool is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Attention&, Operands) {
  fail(500000, "Attention is not written");
}
[[gnu::weak]] Outcome run(const Machine&, const Rotate&, Operands) {
  fail(500000, "Rotate is not written");
}
}  // namespace foothill::cpu
