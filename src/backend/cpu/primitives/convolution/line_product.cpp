// A convolution with few outputs in each group. A box's padded copy counts as one line, so a few
// sums at the end of each row are computed and dropped.
#include "backend/cpu/primitives/convolution/patches.h"
#include "backend/cpu/primitives/substitute.h"

namespace foothill::cpu {

void convolve_lines(const Machine& machine, const Sweep& sweep) {
  using namespace patches;
  constexpr int64_t kBoxBytes = 192 * kKiB;
  constexpr int64_t kFewestPositions = 512;
  constexpr int64_t kMostPositions = 4 * kKiB;
  const Tiles tiles(machine.kernels, sweep.weights.dtype);
  const Boxes boxes(sweep.out.shape(),
                    std::clamp(positions_within(kBoxBytes, sweep.inputs * tiles.size, sweep.axes),
                               kFewestPositions, kMostPositions));
  const PatchLayout layout(PatchLayout::Kind::kLines, sweep.source, tiles, sweep.axes, boxes[0],
                           sweep.inputs);
  const auto& steps = layout.steps();
  const int64_t taps = std::ssize(layout.taps());
  const Substitute dense(sweep.weights, tiles.dtype);
  const Block weights{dense.loaded(machine).data, tiles.dtype, taps, 1};
  const Box largest = boxes[0];
  const int64_t pitch = round_up(largest[0].size() * steps[0], kLineStepBytes / tiles.size) +
                        kLineStepBytes / tiles.size;

  const auto run_tasks = [&](int64_t begin, int64_t end) {
    Patches patches(machine.kernels, layout);
    const Scratch memory(bytes_for({sweep.outputs, pitch, tiles.size}));
    const Block sums{memory.data(), tiles.dtype, pitch, 1};
    for (int64_t task = begin; task < end; ++task) {
      const Box box = boxes[task / sweep.groups];
      const int64_t group = task % sweep.groups;
      const Range outputs = piece(group, sweep.outputs, sweep.out.shape()[1]);
      patches.load(box, piece(group, sweep.inputs, sweep.source.shape()[1]));
      // Planes are done apart, since their padding may be much larger than they are.
      const Walk planes({{box[0].size(), box[1].size()}, {steps[0], steps[1]}});
      const int64_t length = (box[2].size() - 1) * steps[2] + box[3].size();
      planes.for_each_run({0, planes.count()}, [&](int64_t offset, Range run) {
        for (int64_t i = 0; i < run.size(); ++i, offset += planes.step()) {
          tiles.kernels.lines({sums.at(0, offset),
                               sweep.biases + outputs.begin * tiles.size,
                               weights.at(outputs.begin, 0),
                               patches.data() + offset * tiles.size,
                               layout.taps(),
                               {sweep.outputs, length}});
        }
      });
      const Region target(sweep.out, box, outputs);
      const Layout padded{target.layout.shape, {steps[0], pitch, steps[1], steps[2], 1}};
      copy_serially(machine.kernels, target.operand(), {sums.data, sums.dtype, &padded});
    }
  };
  machine.pool.parallel_for(boxes.count() * sweep.groups,
                            grain_for_products(count_of(largest) * sweep.outputs, taps + 16),
                            run_tasks);
}

}  // namespace foothill::cpu
