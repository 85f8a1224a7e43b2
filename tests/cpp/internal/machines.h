// Runs one step on every instruction set, with several thread counts and cache sizes, at several
// addresses.
//
// Operands lie against an unreadable page or between guard bytes. A step that changes a guard byte
// or an input fails the test.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "internal/tensor.h"
#include "plan/plan.h"

namespace foothill::test {

struct Work {
  Primitive primitive;
  const Tensor& output;
  std::vector<const Tensor*> inputs;  // One that is `output` itself makes the step work in place.
};

enum class Match : uint8_t { kBits, kAnyNaN };

// Whether the output, and the bytes between its elements, become `expected` everywhere.
testing::AssertionResult gives(const Work& work, const Tensor& expected,
                               Match match = Match::kBits);

// The output on one of the machines, for a test to judge and then hold all others to.
Tensor result_of(const Work& work);

// Whether the step reports a bad index everywhere, in these words, and writes only to elements.
testing::AssertionResult faults(const Work& work, const std::string& cause);

// Runs a plan at these very addresses.
void execute_plan(const Plan& plan, const Addresses& arguments);

// Each instruction set's words for groups of the random stream that no tensor here could reach.
std::vector<std::vector<uint64_t>> philox_words(math::RandomKey key, int64_t first_group,
                                                int64_t groups);

}  // namespace foothill::test
