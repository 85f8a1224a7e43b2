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

  __device__ State start() const { return {}; }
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

    State start = teams.member() == 0 ? carried : rule(carried, before);
    State end = rule(carried, total);
    Quad<State> results{};
    State running;
    do {
      running = start;
      place.for_each(
          [&](int i) { results[i] = running = rule(running, rule.of(x[i], place.position + i)); });
    } while (in_order && hand_on(running, start, end));
    if (!finds_totals && place.size > 0) rule.write(*this, place, results);
    return end;
  }

  // Each member starts from its neighbour's last total. Returns whether that changed any start. If
  // not, the totals are those of a walk from first to last. Sums of narrow floats are mostly exact
  // in f64, and then the team's scan has been right.
  __device__ bool hand_on(const State& last, State& start, State& end) const {
    using Words = std::array<uint64_t, sizeof(State) / sizeof(uint64_t)>;
    const int step = teams.interleaved ? teams.count : 1;
    State* lasts = shared_memory<State>() + thread_number();
    *lasts = last;
    __syncthreads();
    const auto old = same_bits<Words>(start);
    if (teams.member() > 0) start = lasts[-step];
    end = lasts[(teams.size - 1 - teams.member()) * step];
    const auto now = same_bits<Words>(start);
    return __syncthreads_or(old.front() != now.front() || old.back() != now.back() ? 1 : 0) != 0;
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
    launch(machine, teams.grid<State>(groups * parts.count()),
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
