#include "backend/cuda/staging.h"

#include <atomic>
#include <cstdio>
#include <vector>

#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/transfers.h"

namespace foothill::cuda {
namespace {

void give_notice(const char* operator_name) {
  static std::atomic_flag given;
  if (given.test_and_set()) return;
  std::fprintf(stderr,
               "foothill: a step of %s has no CUDA kernel. It and any other such step are staged "
               "through the CPU, which is correct but slow.\n",
               operator_name);
}

// The host's copy of all that an operand spans.
class Mirror {
 public:
  explicit Mirror(const Operand& operand)
      : operand_(operand),
        reach_(operand.layout->reach()),
        bytes_(operand.is_constant ? 0 : reach_.size() * size_of(operand.dtype)) {}

  // Makes the view name this copy, as the next argument.
  void stand_in(View& view, Addresses& arguments) {
    if (operand_.is_constant) return;
    view.storage = View::Storage::kArgument;
    view.slot = static_cast<uint32_t>(arguments.size());
    view.offset = -reach_.begin;
    arguments.push_back(bytes_.data());
  }

  void download(const Machine& machine, Backend& host) {
    if (!bytes_.empty()) execute(machine, host, whole(bytes_.data(), operand_.at(reach_.begin)));
  }

  // Writes only the elements: the bytes between them may be another stream's.
  void upload(const Machine& machine, Backend& host) const {
    if (bytes_.empty()) return;
    const Scratch copy(machine, std::ssize(bytes_));
    execute(machine, host, whole(copy.data(), bytes_.data()));
    std::byte* first = copy.data() - reach_.begin * size_of(operand_.dtype);
    copy_operand(machine, operand_, {first, operand_.dtype, operand_.layout});
  }

 private:
  Transfer whole(std::byte* target, const std::byte* source) const {
    const int64_t size = std::ssize(bytes_);
    return {target, size, source, size, size, 1};
  }

  Operand operand_;
  Range reach_;
  std::vector<std::byte> bytes_;
};

}  // namespace

void stage_through_host(const Machine& machine, Backend& host, const char* operator_name,
                        const Step& step, Operands operands) {
  give_notice(operator_name);
  std::vector<Mirror> mirrors;
  for (const Operand& operand : operands) {
    if (operand) mirrors.emplace_back(operand);
  }
  Plan plan{operator_name, {step}, {}};
  Addresses arguments;
  mirrors[0].stand_in(plan.steps[0].output, arguments);
  if (step.keeps_part_of_output()) mirrors[0].download(machine, host);
  for (size_t input = 0; input < step.inputs.size(); ++input) {
    mirrors[1 + input].stand_in(plan.steps[0].inputs[input], arguments);
    mirrors[1 + input].download(machine, host);
  }
  const size_t first_side = 1 + step.inputs.size();
  for (size_t side = 0; side < step.side_outputs.size(); ++side) {
    mirrors[first_side + side].stand_in(plan.steps[0].side_outputs[side], arguments);
  }
  synchronize(machine);

  const std::unique_ptr<Queue> queue = host.make_queue(0);
  queue->launch(plan, arguments);
  queue->drain(kNoDeadline);
  if (const std::optional<Error> fault = queue->take_fault()) throw Error(*fault);
  mirrors[0].upload(machine, host);
  for (size_t side = first_side; side < mirrors.size(); ++side) mirrors[side].upload(machine, host);
}

}  // namespace foothill::cuda
