// The queries of all heads that share a key head are the rows of one group. A task takes some of a
// group's rows through a span of its keys, block by block, keeping a running softmax for each row.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/attention/scores.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/attention.h"
#include "base/error.h"

namespace foothill::cpu {
namespace {

// More rows than this are worth laying along the lanes.
constexpr int64_t kFewRows = 8;

// A task's rows share the conversion of each block of keys, and stay in the second-level cache.
constexpr int64_t kMostTaskRows = 192;

// With fewer panels than this, the keys are split into spans too.
constexpr int64_t kEnoughPanels = 32;

struct Group {
  int64_t batch;
  int64_t key_head;
};

struct Problem {
  using enum Attention::Role;

  Problem(const Kernels& all_kernels, const Attention& attention, Operands operands)
      : kernels(all_kernels),
        table(*all_kernels.attention),
        out(operands[kOut]),
        query(operands[kQuery]),
        key(operands[kKey]),
        value(operands[kValue]),
        block_table(operands[kBlockTable]),
        row_max(operands[kRowMax]),
        row_sum(operands[kRowSum]),
        scores{all_kernels,
               attention.form,
               {query.shape()[0], query.shape()[1], query.shape()[2], key_count},
               operands[kBias],
               operands[kMask],
               operands[kDropout],
               operands[kQueryLengths],
               operands[kKeyLengths]} {}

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
  const Operand& block_table;
  const Operand& row_max;
  const Operand& row_sum;
  int64_t page_size = key.shape()[2];
  int64_t key_count = page_size * (block_table ? block_table.shape()[1] : 1);
  Scores scores;
  int64_t key_heads = key.shape()[1];
  int64_t sharing_heads = floor_div(query.shape()[1], key_heads);
  int64_t groups = query.shape()[0] * key_heads;
  int64_t group_rows = query.shape()[2] * sharing_heads;
  int64_t key_size = key.shape()[3];
  int64_t value_size = value.shape()[3];
  int64_t padded_key_size = round_up(key_size, kFeatureStep);
  int64_t padded_value_size = round_up(value_size, kFeatureStep);
};

// One row's softmax over some keys. The totals are padded with zeros to padded_value_size.
struct RowState {
  float maximum;
  float sum;
  float* totals;
};

// One thread's memory, and its work on up to `most_rows` rows at a time.
class Worker {
 public:
  enum class Method : uint8_t {
    kByLanes,
    kByRows,
    kOneRow,  // The others weigh a masked value with 0 if it lies among visible ones. This skips
              // it.
  };

  Worker(const Problem& problem, Method method, int64_t most_rows)
      : problem_(problem),
        method_(method),
        width_(by_lanes() ? problem.table.panel_width : most_rows),
        key_size_(by_lanes() ? problem.key_size : problem.padded_key_size),
        value_size_(by_lanes() ? problem.value_size : problem.padded_value_size),
        stages_keys_(by_lanes() || key_size_ != problem.key_size ||
                     value_size_ != problem.value_size || problem.key.stride(3) != 1 ||
                     problem.value.stride(3) != 1 || problem.key.dtype != problem.value.dtype),
        scratch_(lay_out(round_up(most_rows, width_)) * size_of(DType::kF32)) {
    // What no copy fills is padding, or belongs to no row.
    if (stages_keys_ || problem.scores.dropout) std::fill(at(parts_.padded), at(parts_.end), 0.0F);
  }

  // Calls `done` with each row and its state.
  void attend(Group group, Range rows, Range keys, FunctionRef<void(int64_t, RowState)> done) {
    group_ = group;
    rows_ = rows;
    members_.resize(rows.size());
    Range seen{keys.end, keys.begin};
    for (int64_t row = 0; row < rows.size(); ++row) {
      const Query query = problem_.query_of(group, rows.begin + row);
      const Range own = problem_.scores.keys_of(query);
      members_[row] = {query, own};
      if (!own.empty()) seen = {std::min(seen.begin, own.begin), std::max(seen.end, own.end)};
    }
    const int64_t panels = ceil_div(rows.size(), width_);
    for (int64_t p = 0; p < panels; ++p) start_panel(p);
    // Blocks round the sums, so they begin where they would if the task had other rows.
    for (Range block{keys.begin, keys.begin}; block.end < std::min(keys.end, seen.end);) {
      block = problem_.keys_from(block.end, keys.end);
      if (block.end <= seen.begin) continue;
      has_block_ = false;
      const Range used{block.begin, std::min(block.end, seen.end)};
      for (int64_t p = 0; p < panels; ++p) attend_block(p, used);
    }
    for (int64_t p = 0; p < panels; ++p) report_panel(p, done);
  }

 private:
  struct Member {
    Query query;
    Range seen;
  };

  // A term of the scores is staged in rows. For the lanes, it is then transposed.
  struct Stage {
    int64_t rows, transposed;
  };

  // Offsets in the scratch, in floats.
  struct Parts {
    int64_t queries, maxima, sums, totals, padded, rows, keys, values, end;
    Stage bias, dropout;
    int64_t key_pitch, value_pitch;
  };

  bool by_lanes() const { return method_ == Method::kByLanes; }
  float* at(int64_t offset) const { return scratch_.as<float>() + offset; }

  int64_t lay_out(int64_t rows) {
    const auto take = [&](int64_t count) {
      return std::exchange(parts_.end, parts_.end + round_up(count, kFeatureStep));
    };
    parts_.queries = take(rows * key_size_);
    parts_.maxima = take(rows);
    parts_.sums = take(rows);
    parts_.totals = take(rows * value_size_);
    parts_.padded = parts_.end;
    const auto take_stage = [&] {
      return Stage{take(width_ * kKeyBlock + kFeatureStep),
                   take(by_lanes() ? width_ * kKeyBlock : 0)};
    };
    parts_.bias = take_stage();
    if (problem_.scores.dropout) parts_.dropout = take_stage();
    if (by_lanes()) {
      parts_.rows = take(width_ * std::max(problem_.padded_key_size, problem_.padded_value_size));
    }
    if (stages_keys_) {
      const int64_t keys = std::min(kKeyBlock, problem_.key_count);
      parts_.key_pitch = padded_pitch(problem_.padded_key_size, DType::kF32);
      parts_.value_pitch = padded_pitch(problem_.padded_value_size, DType::kF32);
      parts_.keys = take(keys * parts_.key_pitch);
      parts_.values = take(keys * parts_.value_pitch);
    }
    return parts_.end;
  }

  QueryPanel panel(int64_t number) const {
    const int64_t first = number * width_;
    return {std::min(width_, rows_.size() - first),
            key_size_,
            value_size_,
            static_cast<float>(problem_.scores.form.scale),
            at(parts_.queries + first * key_size_),
            at(parts_.maxima + first),
            at(parts_.sums + first),
            at(parts_.totals + first * value_size_)};
  }

  std::span<const Member> members_of(int64_t number) const {
    return {&members_[number * width_], static_cast<size_t>(panel(number).rows)};
  }

  void copy(const Block& out, const Block& in, BlockShape shape) const {
    if (shape.count() > 0) copy_block(problem_.kernels, out, in, shape);
  }

  void start_panel(int64_t number) const {
    const QueryPanel started = panel(number);
    std::fill_n(started.maxima, width_, std::numeric_limits<float>::lowest());
    std::fill_n(started.sums, width_, 0.0F);
    std::fill_n(started.totals, width_ * value_size_, 0.0F);
    float* queries = by_lanes() ? at(parts_.rows) : started.queries;
    if (started.rows < width_ || key_size_ != problem_.key_size) {
      std::fill_n(queries, width_ * key_size_, 0.0F);
    }
    const Block rows = dense_block(queries, key_size_);
    for (int64_t row = 0; row < started.rows; ++row) {
      copy(rows.at(row, 0), members_of(number)[row].query.row_of(problem_.query),
           {1, problem_.key_size});
    }
    if (by_lanes()) {
      copy(dense_block(started.queries, width_), rows.transposed(), {key_size_, width_});
    }
  }

  BiasSurvey stage_bias(std::span<const Member> members, Range block) const {
    const Scores& scores = problem_.scores;
    const auto sees_any = [&](const Member& each) {
      return std::max(each.seen.begin, block.begin) < std::min(each.seen.end, block.end);
    };
    const auto sees_all = [&](const Member& each) {
      return each.seen.begin <= block.begin && each.seen.end >= block.end;
    };
    if (std::ranges::none_of(members, sees_any)) return {};
    if (!scores.has_terms() && std::ranges::all_of(members, sees_all)) {
      return {~uint64_t{0} >> (kKeyBlock - block.size()), false};
    }
    BiasSurvey all;
    float* staged = at(parts_.bias.rows);
    for (size_t row = 0; row < members.size(); ++row, staged += kKeyBlock) {
      const auto& [query, seen] = members[row];
      if (row > 0 && seen == members[row - 1].seen &&
          scores.share_terms(query, members[row - 1].query)) {
        std::copy_n(staged - kKeyBlock, kKeyBlock, staged);
        continue;
      }
      scores.stage_bias(staged, kKeyBlock, query, block, seen);
      const BiasSurvey own = problem_.table.survey(staged);
      all = {all.visible | own.visible, all.adds || own.adds};
    }
    return all;
  }

  const float* for_kernel(Stage stage) const {
    if (!by_lanes()) return at(stage.rows);
    copy(dense_block(at(stage.transposed), width_),
         dense_block(at(stage.rows), kKeyBlock).transposed(), {kKeyBlock, width_});
    return at(stage.transposed);
  }

  const float* stage_dropout(std::span<const Member> members, Range block) const {
    if (!problem_.scores.dropout) return nullptr;
    float* staged = at(parts_.dropout.rows);
    for (const Member& member : members) {
      problem_.scores.stage_dropout(std::exchange(staged, staged + kKeyBlock), member.query, block);
    }
    return for_kernel(parts_.dropout);
  }

  void fetch_block(Range block) {
    keys_ = problem_.rows_from(problem_.key, group_, block.begin);
    values_ = problem_.rows_from(problem_.value, group_, block.begin);
    has_block_ = true;
    if (!stages_keys_) return;
    const auto stage = [&](Block& rows, const Block& staged, int64_t size) {
      copy(staged, rows, {block.size(), size});
      rows = staged;
    };
    stage(keys_, dense_block(at(parts_.keys), parts_.key_pitch), problem_.key_size);
    stage(values_, dense_block(at(parts_.values), parts_.value_pitch), problem_.value_size);
  }

  void attend_block(int64_t number, Range block) {
    const QueryPanel queries = panel(number);
    auto [visible, adds] = stage_bias(members_of(number), block);
    if (visible == 0) return;
    if (!has_block_) fetch_block(block);
    const float* bias = adds ? for_kernel(parts_.bias) : nullptr;
    const float* dropout = stage_dropout(members_of(number), block);
    const AttendKernel kernel = by_lanes() ? problem_.table.attend_by_lanes
                                           : problem_.table.attend_by_rows[ordinal(keys_.dtype)];
    while (visible != 0) {
      const int64_t first = std::countr_zero(visible);
      const int64_t end = method_ == Method::kOneRow ? first + std::countr_one(visible >> first)
                                                     : kKeyBlock - std::countl_zero(visible);
      const auto from_first = [&](const float* terms) {
        return terms != nullptr ? terms + first * (by_lanes() ? width_ : 1) : nullptr;
      };
      kernel(queries, keys_.at(first, 0), values_.at(first, 0), end - first,
             {from_first(bias), from_first(dropout)});
      visible = end < kKeyBlock ? visible >> end << end : 0;
    }
  }

  void report_panel(int64_t number, FunctionRef<void(int64_t, RowState)> done) const {
    const QueryPanel finished = panel(number);
    const int64_t pitch = problem_.padded_value_size;
    float* totals = by_lanes() ? at(parts_.rows) : finished.totals;
    if (by_lanes()) {
      if (pitch != value_size_) std::fill_n(totals, width_ * pitch, 0.0F);
      copy(dense_block(totals, pitch), dense_block(finished.totals, width_).transposed(),
           {width_, value_size_});
    }
    for (int64_t row = 0; row < finished.rows; ++row) {
      done(rows_.begin + number * width_ + row,
           {finished.maxima[row], finished.sums[row], totals + row * pitch});
    }
  }

  const Problem& problem_;
  Method method_;
  int64_t width_;  // Rows in a panel.
  int64_t key_size_;
  int64_t value_size_;
  bool stages_keys_;
  Parts parts_{};
  Scratch scratch_;

  Group group_{};
  Range rows_;
  SmallVector<Member, kFewRows> members_;
  bool has_block_ = false;
  Block keys_{};
  Block values_{};
};

// Returns whether the row is free of NaN.
bool store_row(const Problem& problem, Group group, int64_t row, RowState state) {
  const Query query = problem.query_of(group, row);
  if (problem.row_max) {
    *reinterpret_cast<float*>(query.row_of(problem.row_max).data) = state.maximum;
    *reinterpret_cast<float*>(query.row_of(problem.row_sum).data) = state.sum;
  }
  if (problem.value_size == 0) return true;
  const float factor = state.sum == 0 ? 0 : 1 / state.sum;
  const bool is_clean = problem.table.rescale(state.totals, problem.padded_value_size, factor);
  copy_block(problem.kernels, query.row_of(problem.out), dense_block(state.totals, 0),
             {1, problem.value_size});
  return is_clean;
}

// A NaN may have come from a masked value, so such a row is done again on its own.
void finish_row(const Problem& problem, Group group, int64_t row, RowState state) {
  if (store_row(problem, group, row, state) || !problem.scores.may_hide_keys()) return;
  Worker(problem, Worker::Method::kOneRow, 1)
      .attend(group, {row, row + 1}, {0, problem.key_count},
              [&](int64_t /*row*/, RowState again) { store_row(problem, group, row, again); });
}

// How many keys are left without those at the end that every row masks: a cache's unused part.
int64_t used_key_count(const Problem& problem) {
  const Scores& scores = problem.scores;
  if (!scores.may_hide_keys()) return problem.key_count;
  std::array<float, kKeyBlock> staged;
  int64_t used = 0;
  std::optional<std::pair<Query, Range>> previous;
  for (int64_t group = 0; group < problem.groups; ++group) {
    for (int64_t row = 0; row < problem.group_rows; ++row) {
      const Query query = problem.query_of(problem.group(group), row);
      const Range seen = scores.keys_of(query);
      if (previous && previous->second == seen && scores.share_terms(previous->first, query))
        continue;
      previous = {query, seen};
      for (int64_t end = seen.end; end > used; end -= kKeyBlock) {
        const Range block{std::max(used, end - kKeyBlock), end};
        scores.stage_bias(staged.data(), kKeyBlock, query, block, seen);
        const uint64_t visible = problem.table.survey(staged.data()).visible;
        if (visible != 0) used = block.begin + kKeyBlock - std::countl_zero(visible);
      }
    }
  }
  return used;
}

// Only the pages within each sequence's length have to name a block.
void check_block_table(const Problem& problem) {
  const int64_t blocks = problem.key.shape()[0];
  for (int64_t batch = 0; batch < problem.query.shape()[0]; ++batch) {
    const int64_t pages = ceil_div(problem.scores.key_length(batch), problem.page_size);
    for (int64_t page = 0; page < pages; ++page) {
      const int64_t block = problem.block_of(batch, page);
      if (block >= 0 && block < blocks) continue;
      fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
           "the block table has {} at [{}, {}]; it must be one of the cache's {} blocks", block,
           batch, page, blocks);
    }
  }
}

// Each row's states over the spans of keys, until they are joined.
class SpanStates {
 public:
  SpanStates(const Problem& problem, int64_t spans)
      : problem_(problem),
        spans_(spans),
        size_(problem.padded_value_size),
        scratch_(spans > 1 ? offset(spans, 0, 0) * size_of(DType::kF32) : 0) {}

  void keep(int64_t span, int64_t group, int64_t row, RowState state) const {
    float* kept = scratch_.as<float>() + offset(span, group, row);
    std::copy_n(state.totals, size_, kept);
    kept[size_] = state.maximum;
    kept[size_ + 1] = state.sum;
  }

  RowState joined(int64_t group, int64_t row) const {
    RowState all = kept(0, group, row);
    for (int64_t span = 1; span < spans_; ++span) {
      const RowState next = kept(span, group, row);
      const bool rises = next.maximum > all.maximum;
      const float fade = std::exp(-std::abs(next.maximum - all.maximum));
      const float old_factor = rises ? fade : 1;
      const float new_factor = rises ? 1 : fade;
      for (int64_t i = 0; i < size_; ++i) {
        all.totals[i] = all.totals[i] * old_factor + next.totals[i] * new_factor;
      }
      all.sum = all.sum * old_factor + next.sum * new_factor;
      if (rises) all.maximum = next.maximum;
    }
    return all;
  }

 private:
  int64_t offset(int64_t span, int64_t group, int64_t row) const {
    return ((span * problem_.groups + group) * problem_.group_rows + row) * (size_ + kFeatureStep);
  }

  RowState kept(int64_t span, int64_t group, int64_t row) const {
    float* totals = scratch_.as<float>() + offset(span, group, row);
    return {totals[size_], totals[size_ + 1], totals};
  }

  const Problem& problem_;
  int64_t spans_;
  int64_t size_;
  Scratch scratch_;
};

// The spans decide how sums are rounded, so they do not depend on the number of threads. How the
// panels are dealt to tasks decides nothing.
struct Schedule {
  Schedule(const Problem& problem, int threads) : keys(problem.key_count) {
    const bool by_lanes = problem.group_rows > kFewRows;
    method = by_lanes ? Worker::Method::kByLanes : Worker::Method::kByRows;
    const int64_t width = by_lanes ? problem.table.panel_width : problem.group_rows;
    const int64_t group_panels = ceil_div(problem.group_rows, width);
    const int64_t panels = problem.groups * group_panels;
    if (panels < kEnoughPanels) {
      keys = used_key_count(problem);
      // Pairs of spans, which two threads share evenly whatever the number of groups.
      const int64_t pairs =
          std::min(ceil_div(keys, 8 * kKeyBlock), ceil_div(kEnoughPanels, panels));
      if (keys > kKeyBlock) spans = 2 * pairs;
    }
    span_keys = round_up(ceil_div(keys, spans), kFeatureStep);
    const int64_t task_panels = floor_div(panels * spans, 4 * int64_t{threads});
    task_rows =
        width * std::clamp<int64_t>(task_panels, 1, std::min(group_panels, kMostTaskRows / width));
    group_tasks = ceil_div(problem.group_rows, task_rows);
  }

  Worker::Method method;
  int64_t keys;
  int64_t spans = 1;
  int64_t span_keys;
  int64_t task_rows;
  int64_t group_tasks;
};

}  // namespace

Outcome run(const Machine& machine, const Attention& attention, Operands operands) {
  const Operand& row_max = operands[Attention::kRowMax];
  if ((row_max ? row_max : operands[Attention::kOut]).count() == 0) return Outcome::kDone;
  const Problem problem(machine.kernels, attention, operands);
  if (problem.block_table) check_block_table(problem);
  const Schedule schedule(problem, machine.pool.threads());
  const SpanStates states(problem, schedule.spans);
  const int64_t span_tasks = problem.groups * schedule.group_tasks;
  const auto run_tasks = [&](int64_t begin, int64_t end) {
    Worker worker(problem, schedule.method, schedule.task_rows);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t span = floor_div(task, span_tasks);
      const int64_t number = floor_div(task - span * span_tasks, schedule.group_tasks);
      const int64_t first_row = task % schedule.group_tasks * schedule.task_rows;
      const int64_t first_key = span * schedule.span_keys;
      const Group group = problem.group(number);
      worker.attend(group,
                    {first_row, std::min(first_row + schedule.task_rows, problem.group_rows)},
                    {first_key, std::min(first_key + schedule.span_keys, schedule.keys)},
                    [&](int64_t row, RowState state) {
                      if (schedule.spans > 1) return states.keep(span, number, row, state);
                      finish_row(problem, group, row, state);
                    });
    }
  };
  // About four products take as long as an element of an elementwise kernel.
  const int64_t products = schedule.task_rows * std::min(schedule.span_keys, kParallelGrain) *
                           (problem.key_size + problem.value_size);
  machine.pool.parallel_for(schedule.spans * span_tasks, grain_for(products / 4), run_tasks);
  if (schedule.spans == 1) return Outcome::kDone;
  for (int64_t number = 0; number < problem.groups; ++number) {
    for (int64_t row = 0; row < problem.group_rows; ++row) {
      finish_row(problem, problem.group(number), row, states.joined(number, row));
    }
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
