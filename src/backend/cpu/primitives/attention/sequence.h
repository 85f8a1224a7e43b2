// One sequence of a padded or packed batch, as a batch of its own.
#pragma once

#include <array>

#include "backend/cpu/machine.h"

namespace foothill::cpu {

class SequenceOperands {
 public:
  // Starts as the whole batch, which is all there is if the form has no sequences.
  explicit SequenceOperands(Operands whole);
  SequenceOperands(const SequenceOperands&) = delete;
  SequenceOperands& operator=(const SequenceOperands&) = delete;

  // Keeps one batch member of these operands, and a range of their third dimension.
  void narrow(std::initializer_list<size_t> roles, int64_t number, std::optional<Range> rows);

  Operands operands() const { return {operands_.data(), count_}; }

 private:
  static constexpr size_t kMostRoles = AttentionGradient::kAccess.size();

  size_t count_;
  std::array<Operand, kMostRoles> operands_;
  std::array<Layout, kMostRoles> layouts_;
};

// Where a sequence lies in its batch, beyond what its operands say.
struct SequencePlace {
  int64_t number = 0;
  int64_t prefix = 0;
  int64_t first_score = 0;  // In the dropout mask.
  std::optional<int64_t> key_count = {};
};

// One for each sequence, or else one for the whole batch.
std::vector<SequencePlace> places_of(const AttentionForm& form, int64_t heads);

// Fills an output [B, heads, rows, features] with `value`, unless the sequences have all its rows.
void fill_unless_covered(const Machine& machine, const AttentionForm& form,
                         Range AttentionForm::Sequence::*rows, const Operand& out, double value);

}  // namespace foothill::cpu
