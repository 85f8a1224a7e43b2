// What the operators share that choose keys for each query, and attend to those. Their lengths are
// device data, so steps work out which keys each query may see.
#pragma once

#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

struct SelectionCall {
  const Tensor& query;
  const Tensor& key;
  const MaybeTensor& query_lengths;
  const MaybeTensor& key_lengths;
  const MaybeTensor& block_table;
  std::string_view query_layout;
  std::string_view key_layout;
  int64_t sparse_mode;
  int64_t earlier_keys;
  int64_t later_keys;
};

// Takes the queries of all sequences as one list, and so the keys. There is one key head.
class Selection {
 public:
  explicit Selection(const SelectionCall& call);

  int64_t query_count() const { return element_count(query_sizes_); }
  // The most keys that a sequence can have.
  int64_t capacity() const { return capacity_; }
  // 0 without paging.
  int64_t page_size() const { return page_size_; }

  // The query's sizes before its heads, and then these.
  Dims for_each_query(const Dims& sizes) const;
  // A tensor with the key's rows, as [rows, features].
  static View key_rows(PlanBuilder builder, const View& tensor);

  // The first three inputs of a loop over the queries. There is at least one query.
  std::vector<PlanBuilder::Items> loop_inputs(PlanBuilder builder) const;

  struct Rows {
    View is_visible;  // Both are i64, in the shape of the positions.
    View rows;        // Of key_rows. Row 0 stands in for a key that is not visible.
  };
  // In that loop: the keys at `positions` [queries, K] of each query's sequence.
  static Rows find_rows(PlanBuilder range, PlanBuilder::Views in, const View& positions,
                        int64_t page_size);

 private:
  void read_keys();

  const SelectionCall& call_;
  Dims query_sizes_;
  int64_t sequences_ = 0;
  int64_t capacity_ = 0;
  int64_t page_size_ = 0;
};

}  // namespace foothill::ops
