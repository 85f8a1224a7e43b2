// Reduces each of many rows to one state, in an order that the sizes and the GPU's model fix. A
// rule has:
//
//   State                    What is carried along. start() gives an empty one.
//   row(number)              What the other functions need to know of a row.
//   add(state, row, turn)    Takes in one of the row's turns, which is mostly a quad.
//   join(a, b)               Of two states, which may come in either order.
//   finish(row, state)       Writes the result.
#pragma once

#include "backend/cuda/kernels/teams.cuh"
#include "math/divider.h"

namespace foothill::cuda {

struct FoldShape {
  int64_t rows;
  int64_t turns;
  bool lie_side_by_side = false;
};

template <class Rule>
struct Fold {
  static constexpr int kMaxThreads = kUsualThreads;
  static constexpr int kEnoughBlocks = kBlocksOf<Rule>;
  using State = typename Rule::State;

  Rule rule;
  FoldShape shape;
  Teams teams;
  Parts parts;
  const State* earlier;  // The states of a row's parts, which then are its turns.
  State* later;          // Where those go, if there are several parts.

  __device__ void operator()(int64_t block) const {
    const auto [group, part, begin, end] = parts.of(block);
    const int64_t number = teams.job(group);
    const bool has_row = number < shape.rows;
    const auto row = rule.row(has_row ? number : 0);
    const auto join = [&](const State& a, const State& b) { return rule.join(a, b); };
    State state = rule.start();
    for (int64_t turn = begin + teams.member(); has_row && turn < end; turn += teams.size) {
      if (earlier != nullptr) {
        state = join(state, earlier[number * shape.turns + turn]);
      } else {
        rule.add(state, row, turn);
      }
    }
    state = teams.reduce(state, rule.start(), join);
    if (!has_row || teams.member() != 0) return;
    if (later != nullptr) {
      later[number * parts.count() + part] = state;
    } else {
      rule.finish(row, state);
    }
  }
};

template <class Rule>
void fold(const Machine& machine, const Rule& rule, const FoldShape& shape,
          const typename Rule::State* earlier = nullptr) {
  using State = typename Rule::State;
  // A longer chain of sums would lose more digits.
  constexpr int64_t kMostTurnsEach = 32;
  if (shape.rows == 0) return;
  const Teams teams = Teams::for_rows(shape.rows, shape.turns, shape.lie_side_by_side);
  const int64_t groups = teams.blocks_for(shape.rows);
  const int64_t wanted = std::max(ceil_div(shape.turns, teams.size * kMostTurnsEach),
                                  Parts::to_fill(machine.gpu, groups, teams, shape.turns));
  const Parts parts(shape.turns, wanted);
  const bool is_last = parts.count() == 1;
  const Scratch later(machine, is_last ? 0 : shape.rows * parts.count() * int64_t{sizeof(State)});
  launch(machine, teams.grid<State>(groups * parts.count()),
         Fold<Rule>{rule, shape, teams, parts, earlier, later.as<State>()});
  if (!is_last) fold(machine, rule, {shape.rows, parts.count()}, later.as<State>());
}

}  // namespace foothill::cuda
