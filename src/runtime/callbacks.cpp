#include "runtime/callbacks.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <optional>

#include "base/fork.h"
#include "queue/held_queue.h"

namespace foothill {
namespace {

constinit std::atomic<uint64_t> callbacks_made{0};
// Until then there may be no switchboard, and destroying a stream must not need memory for one.
constinit std::atomic<bool> has_had_subscriber{false};

void run_observed(const work::Callback& callback, FunctionRef<void()> body) {
  notify(&Observer::callback_began, callback);
  try {
    body();
  } catch (...) {
    notify(&Observer::callback_ended, callback);
    throw;
  }
  notify(&Observer::callback_ended, callback);
}

struct Callback : work::Callback {
  Callback(const Stream& owner, aclrtCallback body, void* argument, bool is_blocking)
      : work::Callback{callbacks_made++, is_blocking},
        stream(&owner),
        queue(&owner.queue()),
        function(body),
        data(argument) {}

  // Either may be gone when the callback runs, so they are only compared.
  const Stream* stream;
  const Queue* queue;
  aclrtCallback function;
  void* data;

  void run() const {
    const HeldQueue held(blocks ? queue : HeldQueue::of_this_thread());
    run_observed(*this, [&] {
      const InCall programs_code(false);
      function(data);
    });
  }
};

class Switchboard {
 public:
  enum class State : uint8_t { kDue, kRunning, kDone };

  struct Entry {
    Callback callback;
    std::shared_ptr<State> state = std::make_shared<State>(State::kDue);
  };

  // A list of one. It is made when the callback is queued, so that delivery needs no memory.
  using Parcel = std::list<Entry>;

  Switchboard() { enrol_for_fork(*this); }

  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }
  void restart_in_child() {
    abandon(changed_);
    due_.clear();
    for (auto& [stream, subscription] : subscribers_) subscription.last_queued = 0;
  }

  void subscribe(uint64_t thread, const Stream& stream) {
    const std::lock_guard lock(mutex_);
    if (!subscribers_.emplace(&stream, Subscription{thread}).second) {
      fail(ACL_ERROR_RT_STREAM_SUBSCRIBE,
           "thread {} is already subscribed to the stream; call aclrtUnSubscribeReport first",
           subscribers_[&stream].thread);
    }
  }

  std::optional<uint64_t> subscriber(const Stream& stream) {
    const std::lock_guard lock(mutex_);
    const auto found = subscribers_.find(&stream);
    return found != subscribers_.end() ? std::optional(found->second.thread) : std::nullopt;
  }

  void note_blocking(const Callback& callback) {
    const std::lock_guard lock(mutex_);
    const auto found = subscribers_.find(callback.stream);
    if (found != subscribers_.end()) found->second.last_queued = callback.number + 1;
  }

  uint64_t last_blocking(const Stream& stream) {
    const std::lock_guard lock(mutex_);
    const auto found = subscribers_.find(&stream);
    return found != subscribers_.end() ? found->second.last_queued : 0;
  }

  bool waits_for(uint64_t thread, const CallbackPoint& point) {
    const std::lock_guard lock(mutex_);
    const auto found = subscribers_.find(point.stream);
    return found != subscribers_.end() && found->second.thread == thread &&
           found->second.last_run < std::min(point.last_blocking, found->second.last_queued);
  }

  void end_subscription(const Stream& stream) {
    std::unique_lock lock(mutex_);
    if (subscribers_.erase(&stream) == 0) return;
    changed_.notify_all();
    // A blocking callback goes back to its stream, which is waiting. Nobody waits for the others.
    while (run_first(lock,
                     [&](const Callback& due) { return due.stream == &stream && !due.blocks; })) {
    }
  }

  // Runs in stream order.
  void deliver(Parcel& parcel) {
    const auto entry = parcel.begin();
    const Callback callback = entry->callback;
    const std::shared_ptr<State> state = entry->state;
    std::unique_lock lock(mutex_);
    const auto is_subscribed = [&] { return subscribers_.contains(callback.stream); };
    if (is_subscribed()) {
      due_.splice(due_.end(), parcel);
      changed_.notify_all();
      if (!callback.blocks) return;
      changed_.wait(lock, [&] {
        return *state == State::kDone || (*state == State::kDue && !is_subscribed());
      });
      if (*state == State::kDone) return;
      due_.erase(entry);
    }
    lock.unlock();
    callback.run();
  }

  void process(uint64_t thread, const Deadline& deadline) {
    std::unique_lock lock(mutex_);
    const auto is_mine = [&](const Callback& due) {
      const auto found = subscribers_.find(due.stream);
      return found != subscribers_.end() && found->second.thread == thread;
    };
    const auto is_subscribed = [&] {
      return std::any_of(subscribers_.begin(), subscribers_.end(),
                         [&](const auto& entry) { return entry.second.thread == thread; });
    };
    wait_until(changed_, lock, deadline,
               [&] { return find(is_mine) != due_.end() || !is_subscribed(); });
    if (run_first(lock, is_mine)) return;
    if (!is_subscribed()) {
      fail(ACL_ERROR_RT_THREAD_SUBSCRIBE,
           "this thread is subscribed to no stream; pass its pthread_t to aclrtSubscribeReport");
    }
    fail(ACL_ERROR_RT_REPORT_TIMEOUT, "no callback came due in time; call again");
  }

 private:
  template <class Predicate>
  std::list<Entry>::iterator find(const Predicate& wanted) {
    return std::find_if(due_.begin(), due_.end(),
                        [&](const Entry& entry) { return wanted(entry.callback); });
  }

  // Returns whether there was such a callback.
  template <class Predicate>
  bool run_first(std::unique_lock<std::mutex>& lock, const Predicate& wanted) {
    const auto found = find(wanted);
    if (found == due_.end()) return false;
    const Entry entry = *found;  // NOLINT(performance-unnecessary-copy-initialization): erased next
    due_.erase(found);
    *entry.state = State::kRunning;
    const auto subscription = subscribers_.find(entry.callback.stream);
    if (entry.callback.blocks && subscription != subscribers_.end()) {
      uint64_t& last = subscription->second.last_run;
      last = std::max(last, entry.callback.number + 1);
    }
    const auto finish = [&] {
      lock.lock();
      *entry.state = State::kDone;
      changed_.notify_all();
    };
    lock.unlock();
    try {
      entry.callback.run();
    } catch (...) {
      finish();
      throw;
    }
    finish();
    return true;
  }

  struct Subscription {
    uint64_t thread;
    // The numbers of blocking callbacks, from 1.
    uint64_t last_queued = 0;
    uint64_t last_run = 0;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<const Stream*, Subscription> subscribers_;
  std::list<Entry> due_;
};

Switchboard& switchboard() {
  static Switchboard& instance = *new Switchboard;
  return instance;
}

}  // namespace

void subscribe(uint64_t thread, const Stream& stream) {
  Switchboard& board = switchboard();
  has_had_subscriber = true;
  board.subscribe(thread, stream);
}

void unsubscribe(uint64_t thread, const Stream& stream) {
  if (switchboard().subscriber(stream) != thread) {
    fail(ACL_ERROR_RT_STREAM_SUBSCRIBE,
         "thread {} is not subscribed to the stream; pass what aclrtSubscribeReport was given",
         thread);
  }
  end_any_subscription(stream);
}

bool has_subscriber(const Stream& stream) {
  return has_had_subscriber && switchboard().subscriber(stream);
}

CallbackPoint callback_point(const Stream& stream) {
  return {&stream, has_had_subscriber ? switchboard().last_blocking(stream) : 0};
}

bool waits_for_this_subscriber(const CallbackPoint& point) {
  return point.last_blocking > 0 && switchboard().waits_for(pthread_self(), point);
}

void require_not_subscriber_of(const CallbackPoint& point) {
  if (!waits_for_this_subscriber(point)) return;
  fail(ACL_ERROR_RT_PARAM_INVALID,
       "the stream is waiting for this thread to run a blocking callback; call aclrtProcessReport "
       "first, or wait on another thread");
}

void end_any_subscription(const Stream& stream) {
  if (has_had_subscriber) switchboard().end_subscription(stream);
}

void end_own_subscription(const Stream& stream) {
  if (!has_had_subscriber) return;
  if (switchboard().subscriber(stream) == pthread_self()) end_any_subscription(stream);
}

void queue_callback(const Stream& stream, aclrtCallback function, void* data, bool blocks) {
  if (!switchboard().subscriber(stream)) {
    fail(ACL_ERROR_RT_STREAM_NO_CB_REG,
         "no thread is subscribed to the stream; call aclrtSubscribeReport first, or use "
         "aclrtLaunchHostFunc");
  }
  const Callback callback(stream, function, data, blocks);
  submit(stream.info(), callback, [&] {
    stream.queue().call(
        [parcel = Switchboard::Parcel{{callback}}]() mutable { switchboard().deliver(parcel); });
  });
  if (blocks) switchboard().note_blocking(callback);
}

void queue_host_function(const Stream& stream, aclrtHostFunc function, void* data) {
  const Callback callback(stream, function, data, true);
  submit(stream.info(), callback, [&] { stream.queue().call([callback] { callback.run(); }); });
}

void queue_task(const Stream& stream, work::Callback description, std::function<void()> task) {
  description.number = callbacks_made++;
  submit(stream.info(), description, [&] {
    stream.queue().call([description, task = std::move(task)] { run_observed(description, task); });
  });
}

void process_callback(const Deadline& deadline) { switchboard().process(pthread_self(), deadline); }

}  // namespace foothill
