// The rotary embedding whose angles come from a table, by each token's position. A multimodal one
// (M-RoPE) has several positions for each token, and each gives a section of the angles.
#include <algorithm>

#include "base/arithmetic.h"
#include "ops/common/indices.h"
#include "ops/rotary/planners.h"
#include "ops/rotary/rotation.h"

namespace foothill::ops {
namespace {

void check_sections(const Dims& sections, const Tensor& positions, int64_t angles,
                    bool interleaves) {
  const int64_t count = positions.shape()[0];
  if (count != 3 && (count != 4 || interleaves)) {
    refuse("positions has shape {}; it must have 3 rows, or 4 if the sections are not interleaved",
           to_string(positions.shape()));
  }
  int64_t total = 0;
  for (const int64_t size : sections) total += size >= 0 && size <= angles ? size : angles + 1;
  if (std::ssize(sections) != count || total != angles) {
    refuse(
        "mropeSectionOptional is {}; it must have a size for each of the {} rows of positions, and "
        "they must add up to half a row of cosSinCache, {}",
        to_string(sections), count, angles);
  }
}

// Gives the first row of [rows, T, 2, angles] the other rows' sections.
void merge_sections(PlanBuilder builder, const View& rows, const Dims& sections, bool interleaves) {
  int64_t start = sections[0];
  for (int64_t row = 1; row < std::ssize(sections); start += sections[row++]) {
    View part = sliced(rows, 3, start, sections[row]);
    if (interleaves) {
      const int64_t end = std::min(3 * sections[1], rows.shape()[3]);
      part = sliced(rows, 3, row, ceil_div(end - row, 3), 3);
    }
    builder.store(selected(part, 0, 0), selected(part, 0, row));
  }
}

// From [T, angles] to f32 [T, 1, 2 * angles], with each angle for both members of its pair.
View for_both_members(PlanBuilder builder, const View& angles, bool pairs_halves) {
  const View twice = builder.clone(unsqueezed(angles, pairs_halves ? 1 : 2, 2));
  return builder.reshape(twice, {angles.shape()[0], 1, 2 * angles.shape()[1]});
}

void check_heads(const Tensor& input, const Tensor& out, const Tensor& table, int64_t tokens,
                 int64_t head_size) {
  require_same_dtype(input, table);
  require_rank(input, 2);
  if (input.shape()[0] != tokens || input.shape()[1] % head_size != 0) {
    refuse("{} has shape {}; it must have a row for each of {} positions, of whole heads of {}",
           input.name, to_string(input.shape()), tokens, head_size);
  }
  require_like(out, input);
}

}  // namespace

void plan_rotate_by_table(PlanBuilder builder, int64_t section_mode, const Tensor& positions,
                          const Tensor& query, const Tensor& key, const Tensor& table,
                          const std::optional<Dims>& sections, int64_t head_size, bool pairs_halves,
                          const Tensor& query_out, const Tensor& key_out) {
  if (section_mode != 0 && section_mode != 1) {
    refuse("cacheMode is {}; it must be 0 (consecutive sections) or 1 (interleaved)", section_mode);
  }
  require_rank(positions, 1, 2);
  require_rank(table, 2);
  require_pairs(table, Pairing::kHalves);
  const int64_t turned = table.shape()[1];
  if (head_size < std::max<int64_t>(turned, 1)) {
    refuse("headSize is {}; it must be positive, and at least a row of cosSinCache, {}", head_size,
           turned);
  }
  const int64_t tokens = positions.shape().back();
  check_heads(query, query_out, table, tokens, head_size);
  check_heads(key, key_out, table, tokens, head_size);
  // With one position for each token, torch-npu may pass any sections.
  const bool has_sections = positions.rank() == 2;
  if (has_sections)
    check_sections(sections.value_or(Dims{}), positions, turned / 2, section_mode == 1);
  if (query.count() + key.count() == 0)
    return add_index_check(builder, positions, table.shape()[0]);

  const View halves = split(table, 1, 2, turned / 2);
  View angles =
      builder.add_temporary(GatherSlices{0}, table.dtype,
                            with_sizes_at(halves.shape(), 0, positions.shape()), halves, positions);
  if (has_sections) {
    merge_sections(builder, angles, sections.value_or(Dims{}), section_mode == 1);
    angles = selected(angles, 0, 0);
  }
  const View cos = for_both_members(builder, selected(angles, 1, 0), pairs_halves);
  const View sin = for_both_members(builder, selected(angles, 1, 1), pairs_halves);
  const Pairing pairing = pairs_halves ? Pairing::kHalves : Pairing::kNeighbours;
  const auto heads = [&](const View& view) {
    return split(view, 1, view.shape()[1] / head_size, head_size);
  };
  add_partial_rotation(builder, pairing, heads(query_out), heads(query), cos, sin);
  add_partial_rotation(builder, pairing, heads(key_out), heads(key), cos, sin);
}

}  // namespace foothill::ops
