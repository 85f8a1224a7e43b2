// A convolution with few outputs in each group. If the padding of a box's copy is narrow, each
// plane counts as one line, and a few sums at the end of each row are computed and dropped.
#include "backend/cpu/primitives/convolution/patches.h"
#include "backend/cpu/primitives/substitute.h"

namespace foothill::cpu {

namespace {

using namespace patches;

constexpr int64_t kBoxBytes = 192 * kKiB;
constexpr int64_t kFewestPositions = 512;
constexpr int64_t kMostPositions = 4 * kKiB;

// Whether at most half of a plane's sums would be dropped.
bool joins_rows(const SweptAxis& axis, int64_t width) {
  return CopiedAxis(axis, width, false).extent() <= 2 * width;
}

}  // namespace

bool suits_lines(const Sweep& sweep, int64_t lanes) {
  const SweptAxis& wide = sweep.axes[2];
  const int64_t length = wide.size * (joins_rows(wide, wide.size) ? sweep.axes[1].size : 1);
  return sweep.outputs <= lanes && length >= 4 * lanes;
}

void convolve_lines(const Machine& machine, const Sweep& sweep) {
  const Tiles tiles(machine.kernels, sweep.weights.dtype);
  const int64_t channel_bytes = sweep.inputs * tiles.size;
  const Boxes boxes = boxes_for(sweep.out.shape(),
                                std::clamp(positions_within(kBoxBytes, channel_bytes, sweep.axes),
                                           kFewestPositions, kMostPositions),
                                channel_bytes, sweep.axes);
  const Box largest = boxes[0];
  const PatchLayout layout(PatchLayout::Kind::kLines, sweep.source, tiles, sweep.axes, largest,
                           sweep.inputs);
  const auto& steps = layout.steps();
  const int64_t taps = std::ssize(layout.taps());
  const Substitute dense(sweep.weights, tiles.dtype);
  const Block weights{dense.loaded(machine).data, tiles.dtype, taps, 1};
  const bool joins = joins_rows(sweep.axes[2], largest[3].size());
  // Of the sums. A line's last step spills into the next line, which is computed later.
  const int64_t row = joins ? steps[2] : largest[3].size();
  const int64_t pitch = count_of(largest) / largest[3].size() * row + kLineStepBytes / tiles.size;

  const auto run_tasks = [&](int64_t begin, int64_t end) {
    Patches patches(machine.kernels, layout);
    const Scratch memory(bytes_for({sweep.outputs, pitch, tiles.size}));
    const Block sums{memory.data(), tiles.dtype, pitch, 1};
    for (int64_t task = begin; task < end; ++task) {
      const Box box = boxes[task / sweep.groups];
      const int64_t group = task % sweep.groups;
      const Range outputs = piece(group, sweep.outputs, sweep.out.shape()[1]);
      patches.load(box, piece(group, sweep.inputs, sweep.source.shape()[1]));
      const int64_t rows = joins ? box[2].size() : 1;  // Of a line.
      const Walk lines(
          {{box[0].size(), box[1].size(), box[2].size() / rows}, {steps[0], steps[1], steps[2]}});
      lines.for_each_run({0, lines.count()}, [&](int64_t offset, Range run) {
        for (int64_t line = run.begin; line < run.end; ++line, offset += lines.step()) {
          tiles.kernels.lines({sums.at(0, line * rows * row),
                               sweep.biases + outputs.begin * tiles.size,
                               weights.at(outputs.begin, 0),
                               patches.data() + offset * tiles.size,
                               layout.taps(),
                               {sweep.outputs, (rows - 1) * row + box[3].size()}});
        }
      });
      const Region target(sweep.out, box, outputs);
      const int64_t plane = box[2].size() * row;
      const Layout padded{target.layout.shape, {box[1].size() * plane, pitch, plane, row, 1}};
      copy_serially(machine.kernels, target.operand(), {sums.data, sums.dtype, &padded});
    }
  };
  machine.pool.parallel_for(boxes.count() * sweep.groups,
                            grain_for_products(count_of(largest) * sweep.outputs, taps + 16),
                            run_tasks);
}

}  // namespace foothill::cpu
