#include "backend/cpu/cpu_queue.h"

#include <exception>
#include <utility>

#include "backend/cpu/execute.h"
#include "backend/cpu/memory.h"
#include "plan/recording.h"
#include "queue/timeline.h"

namespace foothill::cpu {
namespace {

// On an idle queue, the caller does work up to these sizes, which takes some 100 microseconds.
// Handing it over would save little of that: a thread has to wake and find a core among the pool's,
// and all that follows has to be copied into the queue.
constexpr int64_t kTinyElements = 256 * kKiB;
constexpr int64_t kTinyBytes = 512 * kKiB;
// Queueing a plan copies each argument's views, which takes as long as this many elements.
constexpr int64_t kElementsPerArgument = 256;

// As if each item were a task: a fault is reported, and the rest still runs.
void run_all(const Machine& machine, const Recording& recording, Arena& arena) {
  std::exception_ptr first_fault;
  for (const Recording::Item& item : recording.items) {
    try {
      if (const auto* launch = std::get_if<Recording::Launch>(&item)) {
        execute(machine, launch->plan, launch->addresses, arena);
      } else if (const auto* copy = std::get_if<Recording::Copy>(&item)) {
        execute(machine, copy->transfer);
      } else {
        execute(machine, std::get<Fill>(item));
      }
    } catch (...) {
      if (!first_fault) first_fault = std::current_exception();
    }
  }
  if (first_fault) std::rethrow_exception(first_fault);
}

class CpuFence final : public Fence {
 public:
  explicit CpuFence(std::shared_ptr<Timeline> timeline) : timeline_(std::move(timeline)) {
    const auto stamp = [time = time_] { *time = Clock::now(); };
    if (!timeline_->run_if_idle(stamp)) ticket_ = timeline_->push({stamp});
  }

  bool reached() const override { return timeline_->has_finished(ticket_); }
  bool wait(const Deadline& deadline) override { return timeline_->wait(ticket_, deadline); }
  Clock::time_point time() const override { return *time_; }

 private:
  std::shared_ptr<Timeline> timeline_;
  std::shared_ptr<Clock::time_point> time_ = std::make_shared<Clock::time_point>(Clock::now());
  Timeline::Ticket ticket_ = 0;
};

class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(const Machine& machine) : machine_(machine) {}
  ~CpuQueue() override { timeline_->close(); }

  void require_reachable(const char* /*name*/, const std::byte* /*address*/) override {}

  void launch(const Plan& plan, const Addresses& arguments) override {
    const auto run_now = [&] { execute(machine_, plan, arguments, *arena_); };
    const int64_t most = kTinyElements + kElementsPerArgument * std::ssize(arguments);
    if (plan.cost() <= most && timeline_->run_if_idle(run_now)) return;
    timeline_->push({[machine = machine_, plan, arguments, arena = arena_] {
      execute(machine, plan, arguments, *arena);
    }});
  }

  void copy(const Transfer& transfer, bool transient) override {
    const int64_t bytes = transfer.bytes();
    if (!transient) return submit(bytes <= kTinyBytes, transfer);
    // The caller has to read the source either way, so it may as well finish the job.
    if (timeline_->run_if_idle([&] { execute(machine_, transfer); })) return;
    const auto staged = std::make_shared<Scratch>(bytes);
    execute(machine_, transfer.packing_into(staged->data()));
    const Transfer later = transfer.unpacking_from(staged->data());
    timeline_->push(
        {[machine = machine_, later, staged] { execute(machine, later); }, false, bytes});
  }

  void fill(const Fill& fill) override { submit(fill.size <= kTinyBytes, fill); }

  void replay(const std::shared_ptr<const Recording>& recording) override {
    timeline_->push({[machine = machine_, recording, arena = arena_] {
      run_all(machine, *recording, *arena);
    }});
  }

  void call(std::function<void()> function) override {
    timeline_->push({std::move(function), true});
  }

  std::shared_ptr<Fence> record() override { return std::make_shared<CpuFence>(timeline_); }

  void wait_for(std::shared_ptr<Fence> fence) override {
    if (!fence->reached()) call([fence = std::move(fence)] { fence->wait(kNoDeadline); });
  }

  bool idle() override { return timeline_->has_finished(timeline_->last_ticket()); }
  bool drain(const Deadline& deadline) override {
    return timeline_->wait(timeline_->last_ticket(), deadline);
  }
  std::optional<Error> take_fault() override { return timeline_->take_fault(); }

 private:
  template <class Work>
  void submit(bool tiny, const Work& work) {
    if (tiny && timeline_->run_if_idle([&] { execute(machine_, work); })) return;
    timeline_->push({[machine = machine_, work] { execute(machine, work); }});
  }

  Machine machine_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();  // Queued work may outlive the queue.
  std::shared_ptr<Timeline> timeline_ = Timeline::create();
};

}  // namespace

std::unique_ptr<Queue> make_cpu_queue(const Machine& machine) {
  return std::make_unique<CpuQueue>(machine);
}

}  // namespace foothill::cpu
