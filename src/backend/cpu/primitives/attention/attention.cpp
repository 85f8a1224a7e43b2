// The queries of all heads that share a key head are the rows of one group. A task takes some of a
// group's rows through a span of its keys, block by block, keeping a running softmax for each row.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/attention.h"

namespace foothill::cpu {
namespace {

// More rows than this are worth laying along the lanes.
constexpr int64_t kFewRows = 8;

// A task's rows share the conversion of each block of keys, and stay in the second-level cache.
constexpr int64_t kMostTaskRows = 192;

// With fewer panels than this, the keys are split into spans too.
constexpr int64_t kEnoughPanels = 32;

Block float_rows(float* data, int64_t pitch) {
  return {reinterpret_cast<std::byte*>(data), DType::kF32, pitch, 1};
}

struct Group {
  int64_t batch;
  int64_t key_head;
};

struct Problem {
  Problem(const Kernels& all_kernels, const Attention& attention, Operands operands)
      : kernels(all_kernels),
        table(*all_kernels.attention),
        out(operands[0]),
        query(operands[1]),
        key(operands[2]),
        value(operands[3]),
        bias(operands.size() % 2 != 0 ? &operands[4] : nullptr),
        statistics(operands.subspan(bias != nullptr ? 5 : 4)),
        scale(static_cast<float>(attention.scale)) {}

  Group group(int64_t number) const {
    const int64_t batch = floor_div(number, key_heads);
    return {batch, number - batch * key_heads};
  }

  // Of the output, the query or the bias. Neighbouring rows belong to one query if they can, since
  // they then see the same keys.
  Block row_of(const Operand& operand, Group group, int64_t row) const {
    const int64_t position = floor_div(row, sharing_heads);
    const int64_t head = (group.key_head - position) * sharing_heads + row;
    return {operand.at(group.batch * operand.stride(0) + head * operand.stride(1) +
                       position * operand.stride(2)),
            operand.dtype, 0, operand.stride(3)};
  }

  // Of the key or the value.
  static Block rows_from(const Operand& operand, Group group, int64_t first) {
    return {operand.at(group.batch * operand.stride(0) + group.key_head * operand.stride(1) +
                       first * operand.stride(2)),
            operand.dtype, operand.stride(2), operand.stride(3)};
  }

  // Copies at most a block of one row's bias, and masks the rest of the block.
  BiasSurvey stage_bias(float* to, const Block& row, Range keys) const {
    copy_block(kernels, float_rows(to, 0), row.at(0, keys.begin), {1, keys.size()});
    std::fill(to + keys.size(), to + kKeyBlock, -std::numeric_limits<float>::infinity());
    return table.survey(to);
  }

  const Kernels& kernels;
  const AttentionKernels& table;
  const Operand& out;
  const Operand& query;
  const Operand& key;
  const Operand& value;
  const Operand* bias;
  Operands statistics;  // None, or the two side outputs.
  float scale;
  int64_t key_heads = key.shape()[1];
  int64_t sharing_heads = floor_div(query.shape()[1], key_heads);
  int64_t groups = key.shape()[0] * key_heads;
  int64_t group_rows = query.shape()[2] * sharing_heads;
  int64_t key_count = key.shape()[2];
  int64_t key_size = key.shape()[3];
  int64_t value_size = value.shape()[3];
  int64_t padded_key_size = round_up(key_size, kFeatureStep);
  int64_t padded_value_size = round_up(value_size, kFeatureStep);
};

// One row's softmax over some keys. The totals are padded with zeros to padded_value_size.
struct RowState {
  float peak;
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
    if (stages_keys_) std::fill(at(parts_.padded), at(parts_.end), 0.0F);
  }

  // Calls `done` with each row and its state.
  void attend(Group group, Range rows, Range keys, FunctionRef<void(int64_t, RowState)> done) {
    group_ = group;
    rows_ = rows;
    const int64_t panels = ceil_div(rows.size(), width_);
    for (int64_t p = 0; p < panels; ++p) start_panel(p);
    for (int64_t first = keys.begin; first < keys.end; first += kKeyBlock) {
      const Range block{first, std::min(first + kKeyBlock, keys.end)};
      has_block_ = false;
      for (int64_t p = 0; p < panels; ++p) attend_block(p, block);
    }
    for (int64_t p = 0; p < panels; ++p) report_panel(p, done);
  }

 private:
  // Offsets in the scratch, in floats.
  struct Parts {
    int64_t queries, peaks, sums, totals, padded, bias, turned_bias, rows, keys, values, end;
    int64_t key_pitch, value_pitch;
  };

  bool by_lanes() const { return method_ == Method::kByLanes; }
  float* at(int64_t offset) const { return scratch_.as<float>() + offset; }

  int64_t lay_out(int64_t rows) {
    const auto take = [&](int64_t count) {
      return std::exchange(parts_.end, parts_.end + round_up(count, kFeatureStep));
    };
    parts_.queries = take(rows * key_size_);
    parts_.peaks = take(rows);
    parts_.sums = take(rows);
    parts_.totals = take(rows * value_size_);
    parts_.padded = parts_.end;
    parts_.bias = take(width_ * kKeyBlock + kFeatureStep);
    if (by_lanes()) {
      parts_.turned_bias = take(width_ * kKeyBlock);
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
            problem_.scale,
            at(parts_.queries + first * key_size_),
            at(parts_.peaks + first),
            at(parts_.sums + first),
            at(parts_.totals + first * value_size_)};
  }

  Block row_of(const Operand& operand, int64_t panel_number, int64_t row) const {
    return problem_.row_of(operand, group_, rows_.begin + panel_number * width_ + row);
  }

  void copy(const Block& out, const Block& in, BlockShape shape) const {
    if (shape.count() > 0) copy_block(problem_.kernels, out, in, shape);
  }

  void start_panel(int64_t number) const {
    const QueryPanel started = panel(number);
    std::fill_n(started.peaks, width_, std::numeric_limits<float>::lowest());
    std::fill_n(started.sums, width_, 0.0F);
    std::fill_n(started.totals, width_ * value_size_, 0.0F);
    float* queries = by_lanes() ? at(parts_.rows) : started.queries;
    if (started.rows < width_ || key_size_ != problem_.key_size) {
      std::fill_n(queries, width_ * key_size_, 0.0F);
    }
    const Block rows = float_rows(queries, key_size_);
    for (int64_t row = 0; row < started.rows; ++row) {
      copy(rows.at(row, 0), row_of(problem_.query, number, row), {1, problem_.key_size});
    }
    if (by_lanes()) {
      copy(float_rows(started.queries, width_), rows.transposed(), {key_size_, width_});
    }
  }

  BiasSurvey stage_bias(int64_t number, int64_t rows, Range block) const {
    if (problem_.bias == nullptr) return {~uint64_t{0} >> (kKeyBlock - block.size()), false};
    BiasSurvey all;
    const std::byte* previous = nullptr;
    for (int64_t row = 0; row < rows; ++row) {
      const Block source = row_of(*problem_.bias, number, row);
      float* staged = at(parts_.bias + row * kKeyBlock);
      if (std::exchange(previous, source.data) == source.data) {
        std::copy_n(staged - kKeyBlock, kKeyBlock, staged);
        continue;
      }
      const BiasSurvey own = problem_.stage_bias(staged, source, block);
      all = {all.visible | own.visible, all.adds || own.adds};
    }
    return all;
  }

  void fetch_block(Range block) {
    keys_ = Problem::rows_from(problem_.key, group_, block.begin);
    values_ = Problem::rows_from(problem_.value, group_, block.begin);
    has_block_ = true;
    if (!stages_keys_) return;
    const auto stage = [&](Block& rows, const Block& staged, int64_t size) {
      copy(staged, rows, {block.size(), size});
      rows = staged;
    };
    stage(keys_, float_rows(at(parts_.keys), parts_.key_pitch), problem_.key_size);
    stage(values_, float_rows(at(parts_.values), parts_.value_pitch), problem_.value_size);
  }

  void attend_block(int64_t number, Range block) {
    const QueryPanel queries = panel(number);
    auto [visible, adds] = stage_bias(number, queries.rows, block);
    if (visible == 0) return;
    if (!has_block_) fetch_block(block);
    const float* bias = at(by_lanes() ? parts_.turned_bias : parts_.bias);
    if (adds && by_lanes()) {
      copy(float_rows(at(parts_.turned_bias), width_),
           float_rows(at(parts_.bias), kKeyBlock).transposed(), {kKeyBlock, width_});
    }
    const AttendKernel kernel = by_lanes() ? problem_.table.attend_by_lanes
                                           : problem_.table.attend_by_rows[ordinal(keys_.dtype)];
    while (visible != 0) {
      const int64_t first = std::countr_zero(visible);
      const int64_t end = method_ == Method::kOneRow ? first + std::countr_one(visible >> first)
                                                     : kKeyBlock - std::countl_zero(visible);
      kernel(queries, keys_.at(first, 0), values_.at(first, 0), end - first,
             adds ? bias + first * (by_lanes() ? width_ : 1) : nullptr);
      visible = end < kKeyBlock ? visible >> end << end : 0;
    }
  }

  void report_panel(int64_t number, FunctionRef<void(int64_t, RowState)> done) const {
    const QueryPanel finished = panel(number);
    const int64_t pitch = problem_.padded_value_size;
    float* totals = by_lanes() ? at(parts_.rows) : finished.totals;
    if (by_lanes()) {
      if (pitch != value_size_) std::fill_n(totals, width_ * pitch, 0.0F);
      copy(float_rows(totals, pitch), float_rows(finished.totals, width_).transposed(),
           {width_, value_size_});
    }
    for (int64_t row = 0; row < finished.rows; ++row) {
      done(rows_.begin + number * width_ + row,
           {finished.peaks[row], finished.sums[row], totals + row * pitch});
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
  bool has_block_ = false;
  Block keys_{};
  Block values_{};
};

// Returns whether the row is free of NaN.
bool store_row(const Problem& problem, Group group, int64_t row, RowState state) {
  for (size_t i = 0; i < problem.statistics.size(); ++i) {
    *reinterpret_cast<float*>(problem.row_of(problem.statistics[i], group, row).data) =
        i == 0 ? state.peak : state.sum;
  }
  const float factor = state.sum == 0 ? 0 : 1 / state.sum;
  const bool is_clean = problem.table.rescale(state.totals, problem.padded_value_size, factor);
  copy_block(problem.kernels, problem.row_of(problem.out, group, row), float_rows(state.totals, 0),
             {1, problem.value_size});
  return is_clean;
}

// A NaN may have come from a masked value, so such a row is done again on its own.
void finish_row(const Problem& problem, Group group, int64_t row, RowState state) {
  if (store_row(problem, group, row, state) || problem.bias == nullptr) return;
  Worker(problem, Worker::Method::kOneRow, 1)
      .attend(group, {row, row + 1}, {0, problem.key_count},
              [&](int64_t /*row*/, RowState again) { store_row(problem, group, row, again); });
}

// How many keys are left without those at the end that every row masks: a cache's unused part.
int64_t used_key_count(const Problem& problem) {
  if (problem.bias == nullptr) return problem.key_count;
  std::array<float, kKeyBlock> staged;
  int64_t used = 0;
  const std::byte* previous = nullptr;
  for (int64_t group = 0; group < problem.groups; ++group) {
    for (int64_t row = 0; row < problem.group_rows; ++row) {
      const Block bias = problem.row_of(*problem.bias, problem.group(group), row);
      if (std::exchange(previous, bias.data) == bias.data) continue;
      for (int64_t end = problem.key_count; end > used; end -= kKeyBlock) {
        const Range block{std::max(used, end - kKeyBlock), end};
        const uint64_t visible = problem.stage_bias(staged.data(), bias, block).visible;
        if (visible != 0) used = block.begin + kKeyBlock - std::countl_zero(visible);
      }
    }
  }
  return used;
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
    kept[size_] = state.peak;
    kept[size_ + 1] = state.sum;
  }

  RowState joined(int64_t group, int64_t row) const {
    RowState all = kept(0, group, row);
    for (int64_t span = 1; span < spans_; ++span) {
      const RowState next = kept(span, group, row);
      const bool rises = next.peak > all.peak;
      const float fade = std::exp(-std::abs(next.peak - all.peak));
      const float old_factor = rises ? fade : 1;
      const float new_factor = rises ? 1 : fade;
      for (int64_t i = 0; i < size_; ++i) {
        all.totals[i] = all.totals[i] * old_factor + next.totals[i] * new_factor;
      }
      all.sum = all.sum * old_factor + next.sum * new_factor;
      if (rises) all.peak = next.peak;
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
  if (operands[0].count() == 0) return Outcome::kDone;
  const Problem problem(machine.kernels, attention, operands);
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
