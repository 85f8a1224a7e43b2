// Entry points that write a word of device memory, and wait for one, in stream order.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>

#include "acl/acl.h"
#include "base/boundary.h"
#include "runtime/backend_choice.h"
#include "runtime/callbacks.h"
#include "runtime/capture.h"
#include "runtime/context.h"
#include "runtime/device_memory.h"
#include "runtime/patience.h"

using namespace foothill;

namespace {

constexpr int64_t kWordBytes = sizeof(uint64_t);

// A kernel or a copy may change the word too, and those wake nobody.
constexpr timespec kPollInterval{0, 500'000};

// A futex, which needs no care at a fork.
constinit std::atomic<uint32_t> write_count{0};

Transfer of_word(void* target, const void* source) {
  return {static_cast<std::byte*>(target),
          kWordBytes,
          static_cast<const std::byte*>(source),
          kWordBytes,
          kWordBytes,
          1};
}

uint64_t* on_host(void* word) {
  return reinterpret_cast<uint64_t*>(backend().host_address(static_cast<std::byte*>(word)));
}

uint64_t load(void* word) {
  if (uint64_t* own = on_host(word)) return std::atomic_ref(*own).load();
  uint64_t value = 0;
  backend().copy(of_word(&value, word));
  return value;
}

void store(void* word, uint64_t value) {
  const work::Copy copy{of_word(word, &value), ACL_MEMCPY_DEFAULT, true};
  submit(nullptr, copy, [&] {
    uint64_t* own = on_host(word);
    own != nullptr ? std::atomic_ref(*own).store(value) : backend().copy(copy.transfer);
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

void await_value(void* word, uint64_t value, uint32_t condition) {
  for (uint32_t seen = write_count; !meets(load(word), value, condition); seen = write_count) {
    syscall(SYS_futex, &write_count, FUTEX_WAIT_PRIVATE, seen, &kPollInterval);
  }
}

void submit_task(void* word, aclrtStream stream, const work::Callback& description,
                 const std::function<void()>& task) {
  required("devAddr", static_cast<std::byte*>(word));
  if (reinterpret_cast<uintptr_t>(word) % kWordBytes != 0) {
    fail(ACL_ERROR_INVALID_PARAM, "devAddr is {}; it must be a multiple of {}", word, kWordBytes);
  }
  const std::shared_ptr<Stream> target = find_stream(stream);
  check_access("devAddr", word, {0, kWordBytes}, ACL_ERROR_INVALID_PARAM);
  target->queue().require_reachable("devAddr", static_cast<std::byte*>(word));
  const HostTask host_task{[=](const Stream& on) { queue_task(on, description, task); },
                           {{description.name, "devAddr", word, {0, kWordBytes}}}};
  submit_or_capture(*target, host_task, word, description.awaits_later_work);
}

}  // namespace

aclError aclrtValueWrite(void* devAddr, uint64_t value, uint32_t flag, aclrtStream stream) {
  return guarded(__func__, [&] {
    if (flag != 0) fail(ACL_ERROR_INVALID_PARAM, "flag is {}; it must be 0", flag);
    submit_task(devAddr, stream, {0, true, "value write"}, [=] { store(devAddr, value); });
  });
}

aclError aclrtValueWait(void* devAddr, uint64_t value, uint32_t flag, aclrtStream stream) {
  return guarded(__func__, [&] {
    if (flag > ACL_STREAM_WAIT_VALUE_NOR) {
      fail(ACL_ERROR_INVALID_PARAM, "flag is {}; pass a condition such as ACL_STREAM_WAIT_VALUE_EQ",
           flag);
    }
    expect_streams_to_await_host();
    submit_task(devAddr, stream, {0, true, "value wait", true},
                [=] { await_value(devAddr, value, flag); });
  });
}
