#include "runtime/values.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdio>

#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "runtime/backend_choice.h"
#include "runtime/callbacks.h"
#include "runtime/capture.h"
#include "runtime/device_memory.h"
#include "runtime/patience.h"

namespace foothill {
namespace {

using Kind = work::Callback::Kind;

constexpr int64_t kWordBytes = sizeof(uint64_t);

// A kernel or a copy may change the word too, and those wake nobody.
constexpr timespec kPollInterval{0, 500'000};

// A futex, which needs no care at a fork.
constinit std::atomic<uint32_t> write_count{0};

constexpr std::chrono::seconds kSilentWait{20};
constinit std::atomic<std::chrono::seconds> wait_timeout{};

Transfer of_word(void* target, const void* source) {
  return {static_cast<std::byte*>(target),
          kWordBytes,
          static_cast<const std::byte*>(source),
          kWordBytes,
          kWordBytes,
          1};
}

// Device memory, or a word of the runtime's own.
struct Word {
  void* address;
  HostWord own = nullptr;

  // Null if it has to be copied.
  uint64_t* on_host() const {
    if (own != nullptr) return own.get();
    return reinterpret_cast<uint64_t*>(backend().host_address(static_cast<std::byte*>(address)));
  }
};

uint64_t load(const Word& word) {
  if (uint64_t* direct = word.on_host()) return std::atomic_ref(*direct).load();
  uint64_t value = 0;
  backend().copy(of_word(&value, word.address));
  return value;
}

void store(const Word& word, uint64_t value, WordUpdate update) {
  const work::Copy copy{of_word(word.address, &value), ACL_MEMCPY_DEFAULT, true};
  submit(nullptr, copy, [&] {
    uint64_t* direct = word.on_host();
    if (direct == nullptr) return backend().copy(copy.transfer);
    const std::atomic_ref target(*direct);
    for (uint64_t seen = target; update == WordUpdate::kReplace || seen < value;) {
      if (target.compare_exchange_weak(seen, value)) break;
    }
  });
  ++write_count;
  syscall(SYS_futex, &write_count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool meets(uint64_t word, uint64_t value, uint32_t condition) {
  switch (condition) {
    case ACL_STREAM_WAIT_VALUE_GEQ: return word >= value;
    case ACL_STREAM_WAIT_VALUE_EQ: return word == value;
    case ACL_STREAM_WAIT_VALUE_AND: return (word & value) != 0;
    default: return ~(word | value) != 0;
  }
}

struct ValueWait {
  Word word;
  uint64_t value;
  uint32_t condition;
  std::shared_ptr<const std::atomic<uint64_t>> cancellations;  // Of its stream.
  uint64_t cancellations_before;

  void operator()() const {
    const Clock::time_point start = Clock::now();
    bool has_warned = false;
    for (uint32_t seen = write_count; !meets(load(word), value, condition); seen = write_count) {
      if (*cancellations != cancellations_before) {
        fail(ACL_ERROR_RT_DEVICE_TASK_ABORT, "the wait for the word at {} was cancelled",
             word.address);
      }
      const Clock::duration waited = Clock::now() - start;
      if (const auto timeout = wait_timeout.load(); timeout.count() > 0 && waited > timeout) {
        fail(ACL_ERROR_RT_WAIT_TIMEOUT,
             "the word at {} did not get its value within the {} s of aclrtSetOpWaitTimeout",
             word.address, timeout.count());
      }
      if (waited > kSilentWait && !std::exchange(has_warned, true)) {
        std::fprintf(stderr,
                     "foothill: a stream is still waiting for the word at %p; it goes on when that "
                     "is written, or when its ExternalEvent is recorded\n",
                     word.address);
      }
      syscall(SYS_futex, &write_count, FUTEX_WAIT_PRIVATE, seen, &kPollInterval);
    }
  }
};

Word device_word(const Stream& stream, void* word) {
  required("devAddr", static_cast<std::byte*>(word));
  if (reinterpret_cast<uintptr_t>(word) % kWordBytes != 0) {
    fail(ACL_ERROR_INVALID_PARAM, "devAddr is {}; it must be a multiple of {}", word, kWordBytes);
  }
  if (!check_access("devAddr", word, {0, kWordBytes}, ACL_ERROR_INVALID_PARAM)) {
    fail(ACL_ERROR_INVALID_PARAM, "devAddr is {}; pass memory from aclrtMalloc", word);
  }
  stream.queue().require_reachable("devAddr", static_cast<std::byte*>(word));
  return {word};
}

// `task_for` gives what a stream runs.
void submit_task(const Stream& stream, Kind kind, void* word,
                 const std::function<std::function<void()>(const Stream&)>& task_for) {
  const work::Callback description{0, true, kind, word};
  submit_or_capture(stream, {[=](const Stream& on) { queue_task(on, description, task_for(on)); },
                             {{description.name(), "devAddr", word, {0, kWordBytes}}},
                             kind == Kind::kValueWait ? word : nullptr});
}

void submit_write(const Stream& stream, const Word& word, uint64_t value, WordUpdate update) {
  submit_task(stream, Kind::kValueWrite, word.address,
              [=](const Stream& /*on*/) { return [=] { store(word, value, update); }; });
}

void submit_wait(const Stream& stream, const Word& word, uint64_t value, uint32_t condition) {
  expect_streams_to_await_host();
  submit_task(stream, Kind::kValueWait, word.address, [=](const Stream& on) {
    return ValueWait{word, value, condition, on.cancellations(), *on.cancellations()};
  });
}

}  // namespace

void write_value(const Stream& stream, void* word, uint64_t value) {
  submit_write(stream, device_word(stream, word), value, WordUpdate::kReplace);
}

void wait_for_value(const Stream& stream, void* word, uint64_t value, uint32_t condition) {
  submit_wait(stream, device_word(stream, word), value, condition);
}

void write_value(const Stream& stream, const HostWord& word, uint64_t value, WordUpdate update) {
  submit_write(stream, {word.get(), word}, value, update);
}

void wait_for_value(const Stream& stream, const HostWord& word, uint64_t value,
                    uint32_t condition) {
  submit_wait(stream, {word.get(), word}, value, condition);
}

void set_value_wait_timeout(std::chrono::seconds timeout) { wait_timeout = timeout; }

}  // namespace foothill
