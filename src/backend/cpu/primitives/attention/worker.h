// Takes some of a group's rows through a span of its keys, block by block, keeping a running
// softmax for each row.
#pragma once

#include <bit>
#include <limits>
#include <utility>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/attention/problem.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu::attention {

// More rows than this are worth laying along the lanes.
inline constexpr int64_t kFewRows = 8;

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
                     problem.value.stride(3) != 1 || problem.key.dtype != problem.value.dtype ||
                     problem.key_tail ||
                     problem.table.attend_by_rows[ordinal(problem.key.dtype)] == nullptr),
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
    const int64_t head_size = problem_.key.shape()[3];
    stage(keys_, dense_block(at(parts_.keys), parts_.key_pitch), head_size);
    if (problem_.key_tail) {
      copy(keys_.at(0, head_size), problem_.rows_from(problem_.key_tail, group_, block.begin),
           {block.size(), problem_.key_size - head_size});
    }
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

}  // namespace foothill::cpu::attention
