#include "runtime/word_events.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <thread>

#include "runtime/shared_file.h"
#include "runtime/values.h"

namespace foothill {
namespace {

// Its word is 1 from a record until a reset.
class ExternalEvent final : public Event {
 public:
  void record(const Stream& stream) override {
    write_value(stream, word_, 1, WordUpdate::kReplace);
    if (graph_in_capture(stream) == nullptr) Event::record(stream);
  }
  void reset(const Stream& stream) override {
    write_value(stream, word_, 0, WordUpdate::kReplace);
    Event::reset(stream);
  }
  void hold(const Stream& stream) override {
    wait_for_value(stream, word_, 1, ACL_STREAM_WAIT_VALUE_EQ);
  }

 private:
  HostWord word_ = std::make_shared<uint64_t>();
};

// Its words are the number of the latest record that any process has queued, that of the latest
// which has been reached, and the id of the process that queued the former.
class SharedEvent final : public Event {
 public:
  explicit SharedEvent(const std::shared_ptr<SharedFile>& file)
      : key_(file->key()),
        queued_(file, file->words()),
        reached_(file, file->words() + 1),
        recorder_(file, file->words() + 2) {}

  uint64_t key() const { return key_; }

  void record(const Stream& stream) override {
    require_not_capturing(stream, ACL_ERROR_RT_STREAM_CAPTURED, "record an event of ACL_EVENT_IPC");
    Event::record(stream);
    std::atomic_ref<uint64_t>(*recorder_).store(getpid());
    write_value(stream, reached_, ++std::atomic_ref(*queued_), WordUpdate::kRaise);
  }
  void reset(const Stream& /*stream*/) override {
    fail(ACL_ERROR_INVALID_PARAM, "an event of ACL_EVENT_IPC cannot be reset; record it again");
  }
  bool is_complete() override {
    const uint64_t latest = load(queued_);
    Event::is_complete();  // It tells the observers what this process's own record has ordered.
    return latest > 0 && load(reached_) >= latest;
  }
  void synchronize(const Deadline& deadline) override {
    const uint64_t latest = load(queued_);
    Event::synchronize(deadline);
    while (load(reached_) < latest) {
      if (deadline && Clock::now() >= *deadline) refuse_late_event();
      if (!is_alive(load(recorder_)) && load(reached_) < latest) {
        fail(ACL_ERROR_RT_DEVICE_TASK_ABORT,
             "process {} ended before it reached its record of event", load(recorder_));
      }
      std::this_thread::sleep_for(kPollInterval);
    }
  }
  void hold(const Stream& stream) override {
    require_not_capturing(stream, ACL_ERROR_RT_CAPTURE_DEPENDENCY,
                          "wait for an event of ACL_EVENT_IPC");
    Event::hold(stream);
    const uint64_t latest = load(queued_);
    if (load(reached_) < latest)
      wait_for_value(stream, reached_, latest, ACL_STREAM_WAIT_VALUE_GEQ);
  }

 private:
  static constexpr std::chrono::microseconds kPollInterval{100};

  static uint64_t load(const HostWord& word) { return std::atomic_ref(*word).load(); }

  // Unlike a signal, this fails for a process that its parent has yet to wait for.
  static bool is_alive(uint64_t process) {
    return access(fmt::format("/proc/{}/exe", process).c_str(), F_OK) == 0 || errno != ENOENT;
  }

  uint64_t key_;
  HostWord queued_;
  HostWord reached_;
  HostWord recorder_;
};

}  // namespace

std::shared_ptr<Event> make_external_event() { return std::make_shared<ExternalEvent>(); }

std::shared_ptr<Event> make_shared_event() {
  return std::make_shared<SharedEvent>(
      std::make_shared<SharedFile>(SharedFile::Kind::kEvent, int64_t{0}, true));
}

uint64_t key_of(const Event& event) {
  const auto* shared = dynamic_cast<const SharedEvent*>(&event);
  if (shared == nullptr) {
    fail(ACL_ERROR_INVALID_PARAM, "event cannot be shared; create it with ACL_EVENT_IPC");
  }
  return shared->key();
}

std::shared_ptr<Event> open_shared_event(uint64_t key) {
  return std::make_shared<SharedEvent>(
      std::make_shared<SharedFile>(SharedFile::Kind::kEvent, "handle", key));
}

}  // namespace foothill
