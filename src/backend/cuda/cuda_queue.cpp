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
#include "queue/timeline.h"

namespace foothill::cuda {
namespace {

// CUDA has no wait with a timeout.
constexpr auto kPollInterval = std::chrono::microseconds(50);

template <auto Destroy>
struct Release {
  template <class Handle>
  void operator()(Handle handle) const {
    disregard(Destroy(handle));
  }
};

using StreamHandle =
    std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Release<cudaStreamDestroy>>;
using EventHandle = std::shared_ptr<std::remove_pointer_t<cudaEvent_t>>;

StreamHandle create_stream(const Gpu& gpu) {
  gpu.make_current();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return StreamHandle(stream);
}

EventHandle create_event(const Gpu& gpu) {
  gpu.make_current();
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "cudaEventCreate");
  return {event, Release<cudaEventDestroy>{}};
}

// What a queue shares with its waiting work, which may outlive it.
struct Channel {
  Channel(const Gpu& gpu, Backend& host_backend)
      : stream(create_stream(gpu)), machine{gpu, stream.get()}, host(host_backend) {}

  StreamHandle stream;
  Machine machine;
  Backend& host;
  std::mutex faults_mutex;
  FaultLog faults{machine};
};

class CudaFence final : public Fence {
 public:
  CudaFence(const Gpu& gpu, std::shared_ptr<Timeline> timeline, Timeline::Ticket ticket,
            EventHandle event)
      : gpu_(gpu), timeline_(std::move(timeline)), ticket_(ticket), event_(std::move(event)) {}

  bool reached() const override {
    return is_in_stream() && settled(cudaEventQuery(event()), "cudaEventQuery");
  }

  bool wait(const Deadline& deadline) override {
    if (!wait_until_in_stream(deadline)) return false;
    if (!deadline) settled(cudaEventSynchronize(event()), "cudaEventSynchronize");
    for (; !reached(); std::this_thread::sleep_for(kPollInterval)) {
      if (deadline && Clock::now() >= *deadline) return false;
    }
    return true;
  }

  Clock::time_point time() const override {
    std::call_once(is_timed_, [&] { time_ = gpu_.time_of(event()); });
    return time_;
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
  CudaQueue(const Gpu& gpu, Backend& host) : channel_(std::make_shared<Channel>(gpu, host)) {}
  ~CudaQueue() override { timeline_->close(); }

  void require_reachable(const char* name, const std::byte* address) override {
    gpu().require_reachable(name, address);
  }

  void launch(const Plan& plan, const Addresses& arguments) override {
    const auto issue = [](Channel& channel, const Plan& work, const Addresses& addresses) {
      const std::lock_guard lock(channel.faults_mutex);
      execute(channel.machine, channel.host, channel.faults, work, addresses);
    };
    const bool native = std::all_of(plan.steps.begin(), plan.steps.end(), runs_on_gpu);
    if (native && issue_now(issue, plan, arguments)) return;
    timeline_->push({for_later(issue, plan, arguments)});
  }

  void copy(const Transfer& transfer, bool transient) override {
    require_mapped(transfer);
    // CUDA too has read ordinary host memory when it returns.
    if (issue_now(kMoveBytes, transfer)) return;
    if (!transient || Gpu::holding(transfer.source)) {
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
    const auto after_the_stream = [function = std::move(function)](Channel& channel) {
      // Whoever queued the function may be waiting for it, even if the GPU has failed.
      const cudaError_t status = cudaStreamSynchronize(channel.machine.stream);
      function();
      check(status, "cudaStreamSynchronize");
    };
    timeline_->push({for_later(after_the_stream), true});
  }

  std::shared_ptr<Fence> record() override {
    const EventHandle event = create_event(gpu());
    const Timeline::Ticket ticket = submit([event](Channel& channel) {
      check(cudaEventRecord(event.get(), channel.machine.stream), "cudaEventRecord");
    });
    return std::make_shared<CudaFence>(gpu(), timeline_, ticket, event);
  }

  void wait_for(std::shared_ptr<Fence> fence) override {
    const auto awaited = std::static_pointer_cast<CudaFence>(fence);
    const auto wait = [awaited](Channel& channel) {
      awaited->wait_until_in_stream(kNoDeadline);
      channel.machine.gpu.make_current();  // Waiting may have done another queue's work.
      check(cudaStreamWaitEvent(channel.machine.stream, awaited->event(), 0),
            "cudaStreamWaitEvent");
    };
    if (!awaited->is_in_stream() || !issue_now(wait)) timeline_->push({for_later(wait), true});
  }

  bool idle() override {
    return timeline_->has_finished(timeline_->last_ticket()) &&
           settled(cudaStreamQuery(channel_->machine.stream), "cudaStreamQuery");
  }

  bool drain(const Deadline& deadline) override {
    if (deadline) return idle() || record()->wait(deadline);
    timeline_->wait(timeline_->last_ticket(), kNoDeadline);
    synchronize(channel_->machine);
    return true;
  }

  std::optional<Error> take_fault() override {
    const std::optional<Error> of_host = timeline_->take_fault();
    const std::lock_guard lock(channel_->faults_mutex);
    const std::optional<Error> of_kernels = channel_->faults.take();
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
      gpu().make_current();
      issue(*channel_, arguments...);
    });
  }

  template <class Issue, class... Arguments>
  std::function<void()> for_later(const Issue& issue, const Arguments&... arguments) {
    return [channel = channel_, issue, arguments...] {
      channel->machine.gpu.make_current();
      issue(*channel, arguments...);
    };
  }

  template <class Issue, class... Arguments>
  Timeline::Ticket submit(const Issue& issue, const Arguments&... arguments) {
    return issue_now(issue, arguments...) ? 0 : timeline_->push({for_later(issue, arguments...)});
  }

  std::shared_ptr<Channel> channel_;
  std::shared_ptr<Timeline> timeline_ = Timeline::create();
};

}  // namespace

std::unique_ptr<Queue> make_cuda_queue(const Gpu& gpu, Backend& host) {
  return std::make_unique<CudaQueue>(gpu, host);
}

}  // namespace foothill::cuda
