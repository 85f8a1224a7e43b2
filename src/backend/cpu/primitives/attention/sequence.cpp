#include "backend/cpu/primitives/attention/sequence.h"

#include "backend/cpu/primitives/primitives.h"

namespace foothill::cpu {

SequenceOperands::SequenceOperands(Operands whole) : count_(whole.size()) {
  static_assert(Attention::kAccess.size() <= kMostRoles);
  std::ranges::copy(whole, operands_.begin());
}

void SequenceOperands::narrow(std::initializer_list<size_t> roles, int64_t number,
                              std::optional<Range> rows) {
  for (const size_t role : roles) {
    Operand& operand = operands_[role];
    if (!operand) continue;
    Layout& layout = layouts_[role] = *operand.layout;
    operand.layout = &layout;
    if (std::exchange(layout.shape[0], 1) > 1)
      operand.data = operand.at(number * layout.strides[0]);
    if (!rows) continue;
    if (!rows->empty()) operand.data = operand.at(rows->begin * layout.strides[2]);
    layout.shape[2] = rows->size();
  }
}

std::vector<SequencePlace> places_of(const AttentionForm& form, int64_t heads) {
  if (!form.sequences) return {SequencePlace{}};
  std::vector<SequencePlace> places;
  int64_t scores = 0;
  for (const auto& [queries, keys, prefix] : *form.sequences) {
    places.push_back({std::ssize(places), prefix, scores, keys.size()});
    scores += heads * queries.size() * keys.size();
  }
  return places;
}

void fill_unless_covered(const Machine& machine, const AttentionForm& form,
                         Range AttentionForm::Sequence::*rows, const Operand& out, double value) {
  if (out && !form.covers(rows, out.shape())) fill_operand(machine, out, value);
}

}  // namespace foothill::cpu
