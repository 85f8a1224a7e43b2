// A queue is a CUDA stream behind a timeline. While the timeline is idle, work goes straight to the
// stream. What needs the host waits in the timeline, and holds later work there: CUDA's own host
// functions may not call CUDA, and share one thread. So all that is in a CUDA stream can finish.
#include "backend/cuda/cuda_queue.h"

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "backend/cuda/execute.h"
#include "backend/cuda/status.h"
#include "backend/cuda/transfers.h"
#include "backend/cuda_support/has_kernel.h"
#include "queue/timeline.h"

namespace foothill::cuda {
namespace {

// CUDA has no wait with a timeout.
constexpr auto kPollInterval = std::chrono::microseconds(50);

template <auto Destroy>
struct Release {
  int gpu;

  template <class Handle>
  void operator()(Handle handle) const {
    if (const Use use{gpu, std::nothrow}) disregard(Destroy(handle));
  }
};

using StreamHandle =
    std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Release<cudaStreamDestroy>>;
using EventHandle = std::shared_ptr<std::remove_pointer_t<cudaEvent_t>>;

StreamHandle create_stream(const Gpu& gpu) {
  const Use use(gpu.number());
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return {stream, {gpu.number()}};
}

EventHandle create_event(const Gpu& gpu) {
  const Use use(gpu.number());
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "cudaEventCreate");
  return {event, Release<cudaEventDestroy>{gpu.number()}};
}

template <class Object, class... Arguments>
std::shared_ptr<Object> make_enrolled(Arguments&&... arguments) {
  auto object = std::make_shared<Object>(std::forward<Arguments>(arguments)...);
  enrol_for_exit(object.get(), object);
  return object;
}

// What a queue shares with its waiting work, which may outlive it.
struct Channel final : Parked {
  Channel(const Gpu& gpu, Backend& host_backend, std::weak_ptr<Timeline> waiting_work)
      : stream(create_stream(gpu)),
        machine{gpu, stream.get()},
        host(host_backend),
        timeline(std::move(waiting_work)) {}
  ~Channel() { withdraw_from_exit(this); }

  void finish(const Deadline& deadline) override {
    if (const auto waiting = timeline.lock()) waiting->wait(waiting->last_ticket(), deadline);
  }

  void park() override {
    const std::unique_lock lock(faults_mutex, std::try_to_lock);
    try {
      const Use use(machine.gpu.number());
      synchronize(machine);
      if (lock) last_fault = faults.take();
    } catch (const Error& failure) {
      if (lock) last_fault = failure;
    }
  }

  std::optional<Error> take_fault() {
    const std::lock_guard lock(faults_mutex);
    const Use use(machine.gpu.number(), std::nothrow);
    return use ? faults.take() : std::exchange(last_fault, std::nullopt);
  }

  StreamHandle stream;
  Machine machine;
  Backend& host;
  std::weak_ptr<Timeline> timeline;
  std::mutex faults_mutex;
  FaultLog faults{machine};
  std::optional<Error> last_fault;  // Found at exit.
};

class CudaFence final : public Fence, public Parked {
 public:
  CudaFence(const Gpu& gpu, std::shared_ptr<Timeline> timeline, Timeline::Ticket ticket,
            EventHandle event)
      : gpu_(gpu), timeline_(std::move(timeline)), ticket_(ticket), event_(std::move(event)) {}
  ~CudaFence() override { withdraw_from_exit(this); }

  bool reached() const override {
    if (!is_in_stream()) return false;
    const Use use(gpu_.number(), std::nothrow);
    return !use || !gave(cudaErrorNotReady, cudaEventQuery(event()), "cudaEventQuery");
  }

  bool wait(const Deadline& deadline) override {
    if (!wait_until_in_stream(deadline)) return false;
    if (const Use use{gpu_.number(), std::nothrow}; use && !deadline) {
      check(cudaEventSynchronize(event()), "cudaEventSynchronize");
    }
    for (; !reached(); std::this_thread::sleep_for(kPollInterval)) {
      if (deadline && Clock::now() >= *deadline) return false;
    }
    return true;
  }

  Clock::time_point time() const override {
    std::call_once(is_timed_, [&] {
      const Use use(gpu_.number(), std::nothrow);
      time_ = use ? gpu_.time_of(event()) : Clock::now();
    });
    return time_;
  }

  void park() override try {
    if (is_in_stream() && wait(kNoDeadline)) time();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its stream reports a GPU's failure.
  }

  bool is_in_stream() const { return timeline_->has_finished(ticket_); }
  bool wait_until_in_stream(const Deadline& deadline) { return timeline_->wait(ticket_, deadline); }
  cudaEvent_t event() const { return event_.get(); }

 private:
  const Gpu& gpu_;
  std::shared_ptr<Timeline> timeline_;
  Timeline::Ticket ticket_;
  EventHandle event_;
  mutable std::once_flag is_timed_;
  mutable Clock::time_point time_;
};

class CudaQueue final : public Queue {
 public:
  CudaQueue(const Gpu& gpu, Backend& host)
      : channel_(make_enrolled<Channel>(gpu, host, timeline_)) {}
  ~CudaQueue() override { timeline_->close(); }

  void require_reachable(const char* name, const std::byte* address) override {
    gpu().require_reachable(name, address);
  }

  void launch(const Plan& plan, const Addresses& arguments) override {
    const auto issue = [](Channel& channel, const Plan& work, const Addresses& addresses) {
      const std::lock_guard lock(channel.faults_mutex);
      execute(channel.machine, channel.host, channel.faults, work, addresses);
    };
    const bool native = std::ranges::all_of(plan.steps, has_cuda_kernel);
    if (native && issue_now(issue, plan, arguments)) return;
    timeline_->push({for_later(issue, plan, arguments)});
  }

  void copy(const Transfer& transfer, bool transient) override {
    require_mapped(transfer);
    const bool is_hosts = transient && !Gpu::holding(transfer.source);
    // CUDA too has read ordinary host memory when it returns, but not what the program has pinned
    // through CUDA itself.
    if (!(is_hosts && Gpu::knows(transfer.source)) && issue_now(kMoveBytes, transfer)) return;
    if (!is_hosts) {
      timeline_->push({for_later(kMoveBytes, transfer)});
      return;
    }
    const auto held = std::make_shared<std::vector<std::byte>>(transfer.bytes());
    channel_->host.copy(transfer.packing_into(held->data()));
    const auto unpack = [held](Channel& channel, const Transfer& whole) {
      kMoveBytes(channel, whole.unpacking_from(held->data()));
    };
    timeline_->push({for_later(unpack, transfer), false, transfer.bytes()});
  }

  void fill(const Fill& fill) override {
    require_mapped(fill);
    if (Gpu::holding(fill.target)) require_reachable("devPtr", fill.target);
    submit(kMoveBytes, fill);
  }

  void call(std::function<void()> function) override {
    const auto after_the_stream = [channel = channel_, function = std::move(function)] {
      // Whoever queued the function may be waiting for it, even if the GPU has failed.
      cudaError_t status = cudaSuccess;
      if (const Use use{channel->machine.gpu.number(), std::nothrow}) {
        status = cudaStreamSynchronize(channel->machine.stream);
        disregard(status);
      }
      function();
      if (status != cudaSuccess) refuse(status, "cudaStreamSynchronize");
    };
    timeline_->push({after_the_stream, true});
  }

  std::shared_ptr<Fence> record() override {
    const EventHandle event = create_event(gpu());
    const Timeline::Ticket ticket = submit([event](Channel& channel) {
      check(cudaEventRecord(event.get(), channel.machine.stream), "cudaEventRecord");
    });
    return make_enrolled<CudaFence>(gpu(), timeline_, ticket, event);
  }

  void wait_for(std::shared_ptr<Fence> fence) override {
    const auto awaited = std::static_pointer_cast<CudaFence>(fence);
    const auto wait = [awaited](Channel& channel) {
      check(cudaStreamWaitEvent(channel.machine.stream, awaited->event(), 0),
            "cudaStreamWaitEvent");
    };
    if (awaited->is_in_stream() && issue_now(wait)) return;
    const auto wait_twice = [awaited, in_stream = for_later(wait)] {
      awaited->wait_until_in_stream(kNoDeadline);
      in_stream();
    };
    timeline_->push({wait_twice, true});
  }

  bool idle() override {
    if (!timeline_->has_finished(timeline_->last_ticket())) return false;
    const Use use(gpu().number(), std::nothrow);
    return !use ||
           !gave(cudaErrorNotReady, cudaStreamQuery(channel_->machine.stream), "cudaStreamQuery");
  }

  bool drain(const Deadline& deadline) override {
    if (!timeline_->wait(timeline_->last_ticket(), deadline)) return false;
    const Use use(gpu().number(), std::nothrow);
    if (!use) return true;
    if (deadline) return idle() || record()->wait(deadline);
    synchronize(channel_->machine);
    return true;
  }

  std::optional<Error> take_fault() override {
    const std::optional<Error> of_host = timeline_->take_fault();
    const std::optional<Error> of_kernels = channel_->take_fault();
    return of_kernels ? of_kernels : of_host;
  }

 private:
  static constexpr auto kMoveBytes = [](Channel& channel, const auto& work) {
    execute(channel.machine, channel.host, work);
  };

  const Gpu& gpu() const { return channel_->machine.gpu; }

  // Calls issue(channel, arguments...) unless other work waits. Returns whether it did.
  template <class Issue, class... Arguments>
  bool issue_now(const Issue& issue, const Arguments&... arguments) {
    return timeline_->run_if_idle([&] {
      const Use use(gpu().number());
      issue(*channel_, arguments...);
    });
  }

  template <class Issue, class... Arguments>
  std::function<void()> for_later(const Issue& issue, const Arguments&... arguments) {
    return [channel = channel_, issue, arguments...] {
      const Use use(channel->machine.gpu.number());
      issue(*channel, arguments...);
    };
  }

  template <class Issue, class... Arguments>
  Timeline::Ticket submit(const Issue& issue, const Arguments&... arguments) {
    return issue_now(issue, arguments...) ? 0 : timeline_->push({for_later(issue, arguments...)});
  }

  std::shared_ptr<Timeline> timeline_ = Timeline::create();
  std::shared_ptr<Channel> channel_;
};

}  // namespace

std::unique_ptr<Queue> make_cuda_queue(const Gpu& gpu, Backend& host) {
  return std::make_unique<CudaQueue>(gpu, host);
}

}  // namespace foothill::cuda
