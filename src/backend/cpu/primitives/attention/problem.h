// The operands of forward attention. The queries of all heads that share a key head are the rows
// of one group.
#pragma once

#include <algorithm>

#include "backend/cpu/primitives/attention/scores.h"
#include "backend/cpu/tables/attention.h"

namespace foothill::cpu::attention {

struct Group {
  int64_t batch;
  int64_t key_head;
};

struct Problem {
  using enum Attention::Role;

  Problem(const Kernels& all_kernels, const Attention& attention, Operands operands,
          const SequencePlace& place)
      : kernels(all_kernels),
        table(*all_kernels.attention),
        out(operands[kOut]),
        query(operands[kQuery]),
        key(operands[kKey]),
        value(operands[kValue]),
        key_tail(operands[kKeyTail]),
        sinks(operands[kSinks]),
        block_table(operands[kBlockTable]),
        row_max(operands[kRowMax]),
        row_sum(operands[kRowSum]),
        key_count(place.key_count.value_or(page_size * (block_table ? block_table.shape()[1] : 1))),
        scores{all_kernels,
               attention.form,
               {query.shape()[0], query.shape()[1], query.shape()[2], key_count},
               operands[kBias],
               operands[kMask],
               operands[kDropout],
               place} {}

  Group group(int64_t number) const {
    const int64_t batch = floor_div(number, key_heads);
    return {batch, number - batch * key_heads};
  }

  // Neighbouring rows belong to one position if they can, since they then see the same keys.
  Query query_of(Group group, int64_t row) const {
    const int64_t position = floor_div(row, sharing_heads);
    return {group.batch, (group.key_head - position) * sharing_heads + row, position};
  }

  int64_t block_of(int64_t batch, int64_t page) const {
    return integer_at(block_table, batch * block_table.stride(0) + page * block_table.stride(1));
  }

  // The keys from `first` on that a kernel can take at once.
  Range keys_from(int64_t first, int64_t end) const {
    if (block_table) end = std::min(end, round_up(first + 1, page_size));
    return {first, std::min(first + kKeyBlock, end)};
  }

  // Of the key or the value.
  Block rows_from(const Operand& operand, Group group, int64_t first) const {
    int64_t block = group.batch;
    if (block_table) {
      // The table has been checked, but a racing writer may have changed it since.
      block = std::clamp<int64_t>(block_of(group.batch, first / page_size), 0, key.shape()[0] - 1);
      first %= page_size;
    }
    return Query{block, group.key_head, first}.row_of(operand);
  }

  const Kernels& kernels;
  const AttentionKernels& table;
  const Operand& out;
  const Operand& query;
  const Operand& key;
  const Operand& value;
  const Operand& key_tail;
  const Operand& sinks;
  const Operand& block_table;
  const Operand& row_max;
  const Operand& row_sum;
  int64_t page_size = key.shape()[2];
  int64_t key_count;
  Scores scores;
  int64_t key_heads = key.shape()[1];
  int64_t sharing_heads = floor_div(query.shape()[1], key_heads);
  int64_t groups = query.shape()[0] * key_heads;
  int64_t group_rows = query.shape()[2] * sharing_heads;
  int64_t key_size = query.shape()[3];  // With the tail.
  int64_t value_size = value.shape()[3];
  int64_t padded_key_size = round_up(key_size, kFeatureStep);
  int64_t padded_value_size = round_up(value_size, kFeatureStep);
};

}  // namespace foothill::cpu::attention
