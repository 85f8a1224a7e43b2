// Cuts forward attention into tasks, and finishes the rows that the workers give.
#include <array>
#include <cmath>
#include <deque>
#include <optional>

#include "backend/cpu/primitives/attention/worker.h"
#include "backend/cpu/primitives/primitives.h"
#include "plan/index_fault.h"

namespace foothill::cpu {
namespace {

using namespace attention;

// A task's rows share the conversion of each block of keys, and stay in the second-level cache.
constexpr int64_t kMostTaskRows = 192;

// With fewer panels than this, the keys are split into spans too.
constexpr int64_t kEnoughPanels = 32;

// Returns whether the row is free of NaN.
bool store_row(const Problem& problem, Group group, int64_t row, RowState state) {
  const Query query = problem.query_of(group, row);
  float fade = 1;
  if (problem.sinks) {
    const float sink =
        *reinterpret_cast<const float*>(problem.sinks.at(query.head * problem.sinks.stride(0)));
    const float maximum = std::max(state.maximum, sink);
    fade = std::exp(state.maximum - maximum);
    state = {maximum, state.sum * fade + std::exp(sink - maximum), state.totals};
  }
  if (problem.row_max) {
    *reinterpret_cast<float*>(query.row_of(problem.row_max).data) = state.maximum;
    *reinterpret_cast<float*>(query.row_of(problem.row_sum).data) = state.sum;
  }
  if (problem.value_size == 0) return true;
  const float factor = state.sum == 0 ? 0 : fade / state.sum;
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
    const int64_t pages = ceil_div(problem.key_count, problem.page_size);
    for (int64_t page = 0; page < pages; ++page) {
      const int64_t block = problem.block_of(batch, page);
      if (block >= 0 && block < blocks) continue;
      throw block_fault(problem.scores.place.number + batch, page, block, blocks);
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
  // Each of the other sequences is taken to have as many panels as this one.
  Schedule(const Problem& problem, int64_t sequences, int threads) : keys(problem.key_count) {
    const bool by_lanes = problem.group_rows > kFewRows;
    method = by_lanes ? Worker::Method::kByLanes : Worker::Method::kByRows;
    const int64_t width = by_lanes ? problem.table.panel_width : problem.group_rows;
    const int64_t group_panels = ceil_div(problem.group_rows, width);
    const int64_t panels = sequences * problem.groups * group_panels;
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

// The tasks of one sequence, or of a whole batch whose members have the same lengths.
class Job {
 public:
  Job(const Machine& machine, const Attention& attention, Operands whole,
      const SequencePlace& place)
      : operands_(whole),
        problem_(machine.kernels, attention, narrowed(attention.form, place.number), place),
        schedule_(checked(problem_),
                  attention.form.sequences ? std::ssize(*attention.form.sequences) : 1,
                  machine.pool.threads()),
        states_(problem_, schedule_.spans) {}

  int64_t task_count() const { return schedule_.spans * span_tasks(); }

  // In elements of an elementwise kernel, each of which takes as long as about four products.
  int64_t task_cost() const {
    return schedule_.task_rows * std::min(schedule_.span_keys, kParallelGrain) *
           (problem_.key_size + problem_.value_size) / 4;
  }

  void run(Range tasks) const {
    Worker worker(problem_, schedule_.method, schedule_.task_rows);
    for (int64_t task = tasks.begin; task < tasks.end; ++task) {
      const int64_t span = floor_div(task, span_tasks());
      const int64_t number = floor_div(task - span * span_tasks(), schedule_.group_tasks);
      const int64_t first_row = task % schedule_.group_tasks * schedule_.task_rows;
      const int64_t first_key = span * schedule_.span_keys;
      const Group group = problem_.group(number);
      worker.attend(group,
                    {first_row, std::min(first_row + schedule_.task_rows, problem_.group_rows)},
                    {first_key, std::min(first_key + schedule_.span_keys, schedule_.keys)},
                    [&](int64_t row, RowState state) {
                      if (schedule_.spans > 1) return states_.keep(span, number, row, state);
                      finish_row(problem_, group, row, state);
                    });
    }
  }

  void join_spans() const {
    if (schedule_.spans == 1) return;
    for (int64_t number = 0; number < problem_.groups; ++number) {
      for (int64_t row = 0; row < problem_.group_rows; ++row) {
        finish_row(problem_, problem_.group(number), row, states_.joined(number, row));
      }
    }
  }

 private:
  Operands narrowed(const AttentionForm& form, int64_t number) {
    using enum Attention::Role;
    if (!form.sequences) return operands_.operands();
    const AttentionForm::Sequence& own = (*form.sequences)[number];
    operands_.narrow({kOut, kQuery, kRowMax, kRowSum}, number, own.queries);
    operands_.narrow({kBias, kMask, kBlockTable}, number, std::nullopt);
    if (!operands_.operands()[kBlockTable]) {
      operands_.narrow({kKey, kValue, kKeyTail}, number, own.keys);
    }
    return operands_.operands();
  }

  static const Problem& checked(Problem&& problem) = delete;
  static const Problem& checked(const Problem& problem) {
    if (problem.block_table) check_block_table(problem);
    return problem;
  }

  int64_t span_tasks() const { return problem_.groups * schedule_.group_tasks; }

  SequenceOperands operands_;
  Problem problem_;
  Schedule schedule_;
  SpanStates states_;
};

}  // namespace

Outcome run(const Machine& machine, const Attention& attention, Operands operands) {
  using enum Attention::Role;
  const AttentionForm& form = attention.form;
  if (operands[operands[kRowMax] ? kRowMax : kOut].count() == 0) return Outcome::kDone;
  constexpr auto kQueries = &AttentionForm::Sequence::queries;
  fill_unless_covered(machine, form, kQueries, operands[kOut], 0);
  fill_unless_covered(machine, form, kQueries, operands[kRowSum], 0);
  fill_unless_covered(machine, form, kQueries, operands[kRowMax],
                      std::numeric_limits<float>::lowest());

  std::deque<Job> jobs;
  SmallVector<int64_t, 8> first_tasks{0};
  int64_t costliest = 0;
  for (const SequencePlace& place : places_of(form, operands[kQuery].shape()[1])) {
    if (form.sequences && (*form.sequences)[place.number].queries.empty()) continue;
    const Job& job = jobs.emplace_back(machine, attention, operands, place);
    first_tasks.push_back(first_tasks.back() + job.task_count());
    costliest = std::max(costliest, job.task_cost());
  }
  machine.pool.parallel_for(
      first_tasks.back(), grain_for(costliest), [&](int64_t begin, int64_t end) {
        for (auto j = std::ranges::upper_bound(first_tasks, begin) - first_tasks.begin() - 1;
             first_tasks[j] < end; ++j) {
          jobs[j].run({std::max(begin, first_tasks[j]) - first_tasks[j],
                       std::min(end, first_tasks[j + 1]) - first_tasks[j]});
        }
      });
  for (const Job& job : jobs) job.join_spans();
  return Outcome::kDone;
}

}  // namespace foothill::cpu
