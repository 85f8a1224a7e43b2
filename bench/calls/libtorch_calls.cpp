// The tensors exist already, which favours libtorch: Foothill's descriptors are made in each call.
#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>

#include "calls.h"

Calls libtorch_calls() {
  const auto floats = [](float value) { return at::full({kElements}, value, at::kFloat); };
  const at::Tensor other = floats(2);
  const at::Tensor index = at::arange(kElements, at::kLong);
  return {
      {"reciprocal", [self = floats(3)] { self.reciprocal_(); }},
      {"remainder", [self = floats(3), other] { self.remainder_(other); }},
      {"remainder by scalar", [self = floats(3)] { self.remainder_(2.0); }},
      {"renorm", [self = floats(3).view({2, kElements / 2})] { self.renorm_(2, 0, 1); }},
      {"scatter", [self = floats(3), index, other] { self.scatter_(0, index, other); }},
      {"random", [self = floats(3)] { self.random_(0, 1000); }},
      {"uniform", [self = floats(3)] { self.uniform_(0, 1); }},
  };
}
