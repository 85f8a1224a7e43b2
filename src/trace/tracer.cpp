#include "trace/tracer.h"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>

#include "base/fork.h"
#include "base/threads.h"
#include "python/executor_stacks.h"
#include "trace/stream_log.h"
#include "trace/trace_file.h"

namespace foothill::trace {
namespace {

Time now() { return time_of(Clock::now()); }

std::string name_of_this_thread() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

class Tracer final : public Recorder {
 public:
  Tracer(DeviceKind device, Backend& backend, bool is_of_whole_run)
      : device_kind_(device), is_of_whole_run_(is_of_whole_run), backend_(backend) {
    enrol_for_fork(*this);
  }

  void open(const std::filesystem::path& path) override {
    const std::lock_guard lock(mutex_);
    path_ = std::filesystem::absolute(path);
    file_.emplace(path_);
    stopped_ = false;
    named_.clear();
  }

  void close() override {
    write([&](Events& events) { collect(events); });
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    file_.reset();
    streams_.clear();
    destroyed_.clear();
  }

  void call_failed(const ApiCall& /*call*/, const Error& error) override {
    write([&](Events& events) {
      events.instant(this_thread(events), "error", now(),
                     {{"status", std::to_string(error.status())}, {"message", error.what()}});
    });
  }

  void handle_created(const void* handle) override {
    if (is_of_whole_run_) executor_stacks_.add(handle);
  }
  void handle_destroyed(const void* handle) override { executor_stacks_.remove(handle); }
  void executor_launched(const void* executor) override { executor_stacks_.launch(executor); }

  void annotated(const Annotation& annotation, const StreamInfo* stream) override {
    const auto fence = stream != nullptr ? stream->queue->record() : nullptr;
    write([&](Events& events) {
      if (stream == nullptr) return events.annotate(annotation, this_thread(events), now());
      log_of(*stream, events).add({{}, 0, now(), fence, fence, annotation});
    });
  }

  void call_ended(const ApiCall& call) override {
    python::ExecutorStacks::end_call();
    if (std::string_view(call.stem).starts_with("mstx")) return;
    write([&](Events& events) {
      collect(events);
      events.slice(this_thread(events), "call", call.name(), time_of(call.began), now());
    });
  }

  void stream_destroyed(const StreamInfo& stream) override {
    write([&](Events&) {
      if (!streams_.contains(stream.number)) return;
      destroyed_.insert(stream.number);
      busy_.insert(stream.number);
    });
  }

  void allocated(const Allocation& allocation) override {
    count(allocation.device, allocation.size);
  }
  void freed(const Allocation& allocation) override { count(allocation.device, -allocation.size); }
  void mapped(const Allocation& mapping, const void* /*physical*/) override { allocated(mapping); }
  void unmapped(const Allocation& mapping, const void* /*physical*/) override { freed(mapping); }

  void before_work(const StreamInfo* stream, const Work& work) override {
    StreamLog::Item item{label_of(work, device_kind_), 0, now(), nullptr, nullptr};
    if (const auto* stack = is_of_whole_run_ ? python::ExecutorStacks::current() : nullptr) {
      const python::Frame& frame = stack->users_frame();
      item.label.details.emplace(
          item.label.details.begin(), "python",
          fmt::format("{}:{} in {}", frame.file, frame.line, frame.function));
    }
    StreamLog::Item* slot = nullptr;
    write([&](Events&) { slot = &(being_queued_[thread_id()] = std::move(item)); });
    // Last, so that little but the work lies between the fences. A full queue makes this wait.
    if (slot != nullptr && stream != nullptr) slot->before = stream->queue->record();
  }

  void after_work(const StreamInfo* stream, const Work& /*work*/, bool accepted) override {
    const auto after = accepted && stream != nullptr ? stream->queue->record() : nullptr;
    const Time ended = now();
    write([&](Events& events) {
      auto entry = being_queued_.extract(thread_id());
      if (!accepted || entry.empty()) return;
      StreamLog::Item& item = entry.mapped();
      if (stream == nullptr) {
        const Label& label = item.label;
        events.slice(this_thread(events), label.category, label.name, item.launched, ended,
                     label.details);
        return totals_.add(label.name, ended - item.launched);
      }
      StreamLog& log = log_of(*stream, events);
      item.after = after;
      item.arrow = ++arrows_;
      events.arrow_start(item.arrow, this_thread(events), item.launched);
      log.add(std::move(item));
    });
  }

  void callback_began(const work::Callback& callback) override {
    write([&](Events&) { callback_beginnings_[callback.number] = now(); });
  }

  void callback_ended(const work::Callback& callback) override {
    write([&](Events& events) {
      const auto began = callback_beginnings_.extract(callback.number);
      if (began)
        events.slice(this_thread(events), "callback", callback.name(), began.mapped(), now());
    });
  }

  void process_ending(int* /*status*/) override {
    if (is_in_call) return;  // A signal handler has called exit.
    if (!is_of_whole_run_) return close();
    // The child of a fork that made no call has nothing to say.
    if (const std::lock_guard lock(mutex_); !file_) return;
    write([&](Events& events) { collect(events); });
    const std::lock_guard lock(mutex_);
    size_t unfinished = 0;
    for (const auto& [number, log] : streams_) unfinished += log.unfinished();
    std::string text = fmt::format("foothill: the trace is in {}; Perfetto opens it\n{}",
                                   foothill::quoted(file_->path()), totals_.table());
    if (unfinished > 0)
      text += fmt::format("  Still queued at exit, and left out: {}\n", unfinished);
    std::fputs(text.c_str(), stderr);
  }

  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }
  void restart_in_child() {
    file_.reset();
    named_.clear();
    totals_ = {};
    for (auto& [number, log] : streams_) log.forget_pending();
  }

 private:
  // At once, so that a crash loses nothing. A trace that cannot go on does not stop the program.
  void write(FunctionRef<void(Events&)> describe) {
    const std::lock_guard lock(mutex_);
    Events events;
    try {
      describe(events);
    } catch (const Error&) {
      // A GPU that has failed cannot time its work. The program's own calls report that.
      for (auto& [number, log] : streams_) log.forget_pending();
    }
    if (stopped_ || events.text().empty()) return;
    try {
      if (!file_) file_.emplace(path_);
      file_->append(events.text());
    } catch (const Error& error) {
      stopped_ = true;
      std::fprintf(stderr, "foothill: the trace ends here, since %s\n", error.what());
    }
  }

  Track this_thread(Events& events) {
    const Track track = thread_id();
    if (named_.insert(track).second) events.name_track(track, name_of_this_thread());
    return track;
  }

  // For a stream that is about to be given an item.
  StreamLog& log_of(const StreamInfo& stream, Events& events) {
    if (!streams_.contains(stream.number)) {
      streams_.try_emplace(
          stream.number, stream,
          fmt::format("{} {} on device {}: {}", stream.is_default ? "default stream" : "stream",
                      stream.name, stream.device, backend_.describe(stream.device)));
    }
    StreamLog& log = streams_.at(stream.number);
    if (named_.insert(log.track()).second) events.name_track(log.track(), log.name());
    busy_.insert(stream.number);
    return log;
  }

  void count(int device, int64_t bytes) {
    if (!is_of_whole_run_) return;  // It has not seen the earlier allocations.
    write([&](Events& events) {
      events.counter(device == Allocation::kHost ? "pinned memory"
                                                 : fmt::format("memory of device {}", device),
                     now(), bytes_in_use_[device] += bytes);
    });
  }

  void collect(Events& events) {
    std::erase_if(busy_, [&](uint64_t number) {
      const auto stream = streams_.find(number);
      if (stream == streams_.end()) return true;
      StreamLog& log = stream->second;
      log.collect(events, totals_);
      if (log.unfinished() > 0) return false;
      if (destroyed_.erase(number) > 0) {
        named_.erase(log.track());
        streams_.erase(stream);
      }
      return true;
    });
  }

  const DeviceKind device_kind_;
  const bool is_of_whole_run_;
  Backend& backend_;

  python::ExecutorStacks executor_stacks_;
  std::mutex mutex_;
  std::filesystem::path path_;
  std::optional<TraceFile> file_;
  bool stopped_ = true;
  std::set<Track> named_;
  std::map<uint64_t, StreamLog> streams_;
  std::set<uint64_t> busy_;
  std::set<uint64_t> destroyed_;
  std::map<Track, StreamLog::Item> being_queued_;
  std::map<uint64_t, Time> callback_beginnings_;
  std::map<int, int64_t> bytes_in_use_;
  uint64_t arrows_ = 0;
  Totals totals_;
};

}  // namespace

Recorder& make_recorder(DeviceKind device, Backend& backend, bool is_of_whole_run) {
  return *new Tracer(device, backend, is_of_whole_run);
}

}  // namespace foothill::trace
