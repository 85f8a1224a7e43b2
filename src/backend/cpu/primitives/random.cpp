#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/run_loop.h"

namespace foothill::cpu {
namespace {

// Bits are made and spent in batches that stay in the first-level cache.
constexpr int64_t kGroupsPerBatch = 16;
constexpr int64_t kWordsPerBatch = kGroupsPerBatch * math::kWordsPerGroup;
constexpr int64_t kBitsPerGroup = math::kWordsPerGroup * 64;

template <class Distribution>
struct Drawing {
  DrawKernel<Distribution> kernel;
  DType dtype;
  int bits;
};

Drawing<math::UniformIntegers> drawing_for(const Kernels& kernels,
                                           const math::UniformIntegers& integers, DType out) {
  const Interval<int64_t> int32_range{INT32_MIN, INT32_MAX};
  const auto last = static_cast<int64_t>(static_cast<uint64_t>(integers.from) + integers.range - 1);
  if (out != DType::kI64 && integers.bits_per_draw() == 32 && int32_range.contains(integers.from) &&
      int32_range.contains(last) && int32_range.contains(integers.limits.lowest) &&
      int32_range.contains(integers.limits.highest)) {
    return {kernels.draw_i32, DType::kI32, integers.bits_per_draw()};
  }
  return {kernels.draw_i64, DType::kI64, integers.bits_per_draw()};
}

Drawing<math::UniformReals> drawing_for(const Kernels& kernels, const math::UniformReals& /*reals*/,
                                        DType out) {
  if (out == DType::kF64) return {kernels.draw_f64, DType::kF64, 64};
  return {kernels.draw_f32, DType::kF32, 32};
}

// For an output made of many small strided parts, in which runs would be far shorter than a group:
// makes several parts at a time in row-major order, and copies them out. Returns whether it did.
bool fill_by_parts(const Machine& machine, const Operand& out,
                   FunctionRef<void(const Run&)> fill_run) {
  constexpr int64_t kChunk = 4 * kKiB;
  if (out.count() < kChunk || out.layout->is_row_major()) return false;
  size_t outer = 0;
  while (out.shape()[outer] == 1) ++outer;
  const Layout whole = out.layout->dimensions(outer, out.rank());
  const int64_t part = whole.count() / whole.shape[0];
  if (part > kChunk / 16) return false;
  const int64_t parts_at_once = kChunk / part;
  machine.pool.parallel_for(whole.shape[0], grain_for(part), [&](int64_t begin, int64_t end) {
    const Scratch chunk(kChunk * size_of(out.dtype));
    for (Layout strided = whole; begin < end; begin += parts_at_once) {
      strided.shape[0] = std::min(parts_at_once, end - begin);
      const Layout dense = Layout::row_major(strided.shape);
      fill_run({chunk.data(), {}, dense.count(), begin * part});
      copy_serially(machine.kernels, {out.at(begin * whole.strides[0]), out.dtype, &strided},
                    {chunk.data(), out.dtype, &dense});
    }
  });
  return true;
}

template <class Distribution>
void fill(const Machine& machine, const Operand& out, math::RandomKey key,
          const Distribution& distribution) {
  const Kernels& kernels = machine.kernels;
  const auto drawing = drawing_for(kernels, distribution, out.dtype);
  const DType stored = out.dtype == DType::kBool ? DType::kU8 : out.dtype;
  const ConvertKernel convert =
      stored == drawing.dtype ? nullptr : kernels.convert[ordinal(drawing.dtype)][ordinal(stored)];
  const int64_t size = size_of(stored);
  const int group_shift = std::countr_zero(static_cast<uint64_t>(kBitsPerGroup / drawing.bits));
  const int64_t draws_per_group = int64_t{1} << group_shift;

  const auto fill_run = [&](const Run& run) {
    alignas(kCacheLine) std::array<uint64_t, kWordsPerBatch> words;
    alignas(kCacheLine) std::array<int64_t, 2 * kWordsPerBatch> unconverted;
    for (int64_t done = 0, count = 0; done < run.count; done += count) {
      const int64_t position = run.position + done;
      const int64_t skipped = position & (draws_per_group - 1);
      count = std::min(run.count - done, kGroupsPerBatch * draws_per_group - skipped);
      std::byte* target = static_cast<std::byte*>(run.out) + done * size;
      const int64_t groups = (skipped + count + draws_per_group - 1) >> group_shift;
      kernels.philox(words.data(), key, position >> group_shift, groups, target,
                     draws_per_group * size);
      drawing.kernel(convert != nullptr ? static_cast<void*>(unconverted.data()) : target,
                     words.data(), skipped, count, distribution);
      if (convert != nullptr) convert(target, unconverted.data(), count);
    }
  };
  if (fill_by_parts(machine, out, fill_run)) return;
  for_each_run(machine, {&out, 1}, {&out.dtype, 1}, Tiling::Order::kRowMajor, fill_run);
}

uint64_t read_word(const Operand& operand) {
  uint64_t word = 0;
  std::memcpy(&word, operand.data, sizeof word);
  return word;
}

}  // namespace

Outcome run(const Machine& machine, const Random& random, Operands operands) {
  math::RandomKey key = random.key;
  if (operands[Random::kSeed]) key.seed = read_word(operands[Random::kSeed]);
  if (operands[Random::kOffset]) key.offset += read_word(operands[Random::kOffset]);
  std::visit(
      [&](const auto& distribution) { fill(machine, operands[Random::kOut], key, distribution); },
      random.distribution);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
