// What the activations share with their gradients.
#pragma once

#include <array>

#include "ops/common/checks.h"

namespace foothill::ops {

// GELU's `approximate`.
bool asks_for_tanh(int64_t approximate);

std::array<Tensor, 2> halves_of(const Tensor& whole, int64_t dim);
void require_like_half(const Tensor& out, const Tensor& half);

// Prelu's weight, in a shape that broadcasts along dimension 1 of `self`.
Tensor slopes_for(const Tensor& self, const Tensor& weight);

}  // namespace foothill::ops
