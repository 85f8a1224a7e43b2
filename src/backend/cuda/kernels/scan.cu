// A team goes along a row, a quad for each member at a time. Few long rows are cut into parts,
// whose totals a first launch finds. But the contract has floats go from first to last.
#include "backend/cuda/kernels/extremes.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/rows.cuh"
#include "backend/cuda/kernels/teams.cuh"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace {

using math::Combine;

enum : uint8_t { kSource, kOut, kPositions };

struct ScannedRows {
  Elements source;
  Elements out;
  Elements positions;
  Rows<3> rows;
};

template <class T>
struct RunningTotals {
  using Value = T;
  using State = T;
  bool multiplies;

  __device__ T start() const { return cast<T>(multiplies ? 1 : 0); }
  __device__ T of(T value, int64_t /*position*/) const { return value; }
  __device__ T operator()(T a, T b) const {
    return multiplies ? math::combine<Combine::kMultiply>(a, b)
                      : math::combine<Combine::kAdd>(a, b);
  }
  __device__ void write(const ScannedRows& to, const Place<3>& place, const Quad<T>& totals) const {
    place.write(to.out, kOut, totals);
  }
};

template <class T>
struct RunningExtremes : Contest {
  using Value = T;
  using State = Extreme<T>;

  __device__ State start() const { return State::none(); }
  __device__ State of(T value, int64_t position) const { return {value, position}; }
  __device__ void write(const ScannedRows& to, const Place<3>& place,
                        const Quad<State>& best) const {
    place.for_each([&](int i) {
      to.out.write(place.offset(kOut, i), best[i].value);
      if (to.positions) to.positions.write(place.offset(kPositions, i), best[i].position);
    });
  }
};

template <class Rule>
struct ScanParts : ScannedRows {
  static constexpr int kMaxThreads = kUsualThreads;
  using State = typename Rule::State;

  Rule rule;
  Teams teams;
  Parts parts;
  State* totals;  // Of each row's parts.
  bool finds_totals;
  bool in_order;

  __device__ void operator()(int64_t block) const {
    const auto [group, part, begin, end] = parts.of(block);
    const bool has_row = teams.job(group) < rows.count;
    const int64_t number = has_row ? teams.job(group) : 0;
    const auto starts = rows.starts.offsets(number);
    State carried = rule.start();
    if (!finds_totals && part > 0) {
      for (int64_t earlier = teams.member(); earlier < part; earlier += teams.size) {
        carried = rule(carried, totals[number * parts.count() + earlier]);
      }
      carried = teams.reduce(carried, rule.start(), rule);
    }
    for (int64_t first = begin; first < end; first += teams.size) {
      const int64_t quad = first + teams.member();
      Place<3> place{};
      if (has_row && quad < end) place = rows.quads.at(quad, starts);
      carried = advance(carried, place);
    }
    if (finds_totals && has_row && teams.member() == 0) {
      totals[number * parts.count() + part] = carried;
    }
  }

  __device__ State advance(const State& carried, const Place<3>& place) const {
    Quad<typename Rule::Value> x{};
    if (place.size > 0) x = place.read<typename Rule::Value>(source, kSource);
    State own = rule.start();
    place.for_each([&](int i) { own = rule(own, rule.of(x[i], place.position + i)); });
    const auto [before, total] = teams.scan(own, rule.start(), rule);

    const State start = teams.member() == 0 ? carried : rule(carried, before);
    State end = rule(carried, total);
    State running = start;
    Quad<State> results{};
    place.for_each(
        [&](int i) { results[i] = running = rule(running, rule.of(x[i], place.position + i)); });
    if constexpr (std::is_same_v<typename Rule::Value, State>) {
      if (in_order && !is_seamless(start, running, end)) results = walk(x, carried, end);
    }
    if (!finds_totals && place.size > 0) rule.write(*this, place, results);
    return end;
  }

  // Whether each member of the block began with its neighbour's last total. Then the totals are
  // those of a walk from first to last. That is so where sums are exact, as those of narrow floats
  // often are.
  __device__ bool is_seamless(const State& start, const State& last, State& end) const {
    using Words = std::array<uint64_t, sizeof(State) / sizeof(uint64_t)>;
    State* lasts = shared_memory<State>() + teams.team() * teams.size;
    lasts[teams.member()] = last;
    __syncthreads();
    end = lasts[teams.size - 1];
    const auto own = same_bits<Words>(start);
    const auto due = teams.member() > 0 ? same_bits<Words>(lasts[teams.member() - 1]) : own;
    return __syncthreads_or(own.front() != due.front() || own.back() != due.back() ? 1 : 0) == 0;
  }

  // One member goes through the team's elements, in shared memory.
  __device__ Quad<State> walk(const Quad<State>& x, State running, State& end) const {
    auto* quads = shared_memory<Quad<State>>() + teams.team() * teams.size;
    quads[teams.member()] = x;
    __syncthreads();
    for (int member = 0; teams.member() == 0 && member < teams.size; ++member) {
      Quad<State> quad = quads[member];
      FOOTHILL_UNROLL
      for (State& each : quad) each = running = rule(running, each);
      quads[member] = quad;
    }
    __syncthreads();
    const Quad<State> results = quads[teams.member()];
    end = quads[teams.size - 1].back();
    __syncthreads();
    return results;
  }
};

template <class Rule>
void scan_rows(const Machine& machine, const ScannedRows& given, const Rule& rule, bool in_order) {
  using State = typename Rule::State;
  const int64_t quads = given.rows.quads.count();
  const Teams teams = Teams::for_rows(given.rows.count, quads, given.rows.lie_side_by_side);
  const int64_t groups = teams.blocks_for(given.rows.count);
  const Parts parts(quads, in_order ? 1 : Parts::to_fill(machine.gpu, groups, teams, quads));
  const bool has_parts = parts.count() > 1;
  const Scratch totals(machine,
                       has_parts ? given.rows.count * parts.count() * int64_t{sizeof(State)} : 0);
  for (const bool finds_totals : {true, false}) {
    if (finds_totals && !has_parts) continue;
    launch(machine, teams.grid<Quad<State>>(groups * parts.count()),
           ScanParts<Rule>{given, rule, teams, parts, totals.as<State>(), finds_totals, in_order});
  }
}

}  // namespace

void run(const Machine& machine, const Scan& scan, Operands operands) {
  const Operand& out = operands[Scan::kOut];
  const Operand& positions = operands[Scan::kPositions];
  if (out.count() == 0) return;
  const CastSource cast_source(machine, operands[Scan::kSource], scan.dtype);
  const Operand& source = cast_source.operand();
  const auto nest = [&](size_t begin, size_t end) {
    return nest_over(out.shape(), begin, end, Order::kOfMemory,
                     {*source.strides(), *out.strides(), strides_of(positions)});
  };
  const size_t last = out.rank() - 1;
  const ScannedRows given{
      Elements(source), Elements(out), Elements(positions), {nest(0, last), nest(last, last + 1)}};

  const bool multiplies = scan.kind == Scan::Kind::kProduct;
  const bool in_order = category(scan.dtype) >= Category::kFloat;
  if (kComplexTypes.contains(scan.dtype)) {
    return scan_rows(machine, given, RunningTotals<Complex<double>>{multiplies}, in_order);
  }
  visit_widest(scan.dtype, [&]<class T>(std::type_identity<T>) {
    if (multiplies || scan.kind == Scan::Kind::kSum) {
      return scan_rows(machine, given, RunningTotals<T>{multiplies}, in_order);
    }
    scan_rows(machine, given, RunningExtremes<T>{{scan.kind == Scan::Kind::kMax, true}}, false);
  });
}

}  // namespace foothill::cuda
