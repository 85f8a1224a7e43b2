#include "runtime/exchange.h"

#include "aclnn/acl_meta.h"
#include "runtime/backend_choice.h"
#include "runtime/capture.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/device_memory.h"
#include "runtime/patience.h"

namespace foothill {
namespace {

using Buffer = work::Exchange::Buffer;
using Buffers = std::vector<Buffer>;

// A NaN in every float type, so that no result of a failed exchange passes for a true one.
constexpr uint8_t kSpoiled = 0xFF;

void copy_bytes(std::byte* target, const std::byte* source, int64_t size) {
  backend().copy({target, size, source, size, size, 1});
}

void check_buffer(const Buffer& buffer, Queue& queue) {
  if (buffer.bytes.empty()) return;
  if (buffer.base == nullptr) {
    fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null; pass device memory", buffer.name);
  }
  check_access(buffer.name, buffer.base, buffer.bytes, ACL_ERROR_INVALID_PARAM);
  queue.require_reachable(buffer.name, buffer.data());
}

void run_on_host(const Buffers& buffers, const Exchanger& exchanger) {
  std::vector<std::vector<std::byte>> mirrors(buffers.size());
  std::vector<std::span<std::byte>> usable(buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    const Buffer& buffer = buffers[i];
    if (buffer.bytes.empty()) continue;
    std::byte* data = backend().host_address(buffer.data());
    if (data == nullptr) {
      mirrors[i].resize(buffer.bytes.size());
      data = mirrors[i].data();
      if (!buffer.is_written) copy_bytes(data, buffer.data(), buffer.bytes.size());
    }
    usable[i] = std::span(data, buffer.bytes.size());
  }
  exchanger(usable);
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (!buffers[i].is_written || mirrors[i].empty()) continue;
    copy_bytes(buffers[i].data(), mirrors[i].data(), buffers[i].bytes.size());
  }
}

// Clients read results from another stream than the collective's, and synchronise only that one.
void spread_fault(const Buffers& buffers, int device, const Error& fault) {
  share_fault(fault);
  for_each_stream(device, [&](const Stream& stream) { stream.foreign_fault()->post(fault); });
  for (const Buffer& buffer : buffers) {
    if (!buffer.is_written || buffer.bytes.empty()) continue;
    backend().fill({buffer.data(), buffer.bytes.size(), kSpoiled});
  }
}

}  // namespace

void submit_exchange(const work::Exchange& exchange, int device, aclrtStream stream,
                     const std::function<void(const Stream&)>& queue) {
  const std::shared_ptr<Stream> target = find_stream(stream);
  if (target->device() != device) {
    fail(ACL_ERROR_INVALID_PARAM,
         "stream is of device {}, but comm was made on device {}; pass a stream of that device",
         target->device(), device);
  }
  HostTask task{queue, {}};
  for (const Buffer& buffer : exchange.buffers) {
    check_buffer(buffer, target->queue());
    task.memory.push_back({exchange.name, buffer.name, buffer.base, buffer.bytes});
  }
  submit_or_capture(*target, task);
}

void refuse_in_capture(aclrtStream stream, const char* refused) {
  require_not_capturing(*find_stream(stream), ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT, refused);
}

void queue_exchange(const work::Exchange& exchange, const Stream& stream, Exchanger exchanger) {
  auto task =
      [buffers = exchange.buffers, device = stream.device(), exchanger = std::move(exchanger),
       no_memory = Error(ACL_ERROR_RT_MEMORY_ALLOCATION, "a collective ran out of memory")] {
        try {
          run_on_host(buffers, exchanger);
        } catch (const Error& fault) {
          spread_fault(buffers, device, fault);
        } catch (const std::bad_alloc&) {
          spread_fault(buffers, device, no_memory);
        }
      };
  submit(stream.info(), exchange, [&] { stream.queue().call(std::move(task)); });
}

int current_device() { return current_context().device; }

void seat_rank(int device) {
  check_device("a device", device);
  expect_streams_to_await_host();
}

}  // namespace foothill
