// Entry points that copy and set memory.
#include <optional>
#include <vector>

#include "acl/acl.h"
#include "base/boundary.h"
#include "base/task_queue.h"
#include "runtime/backend_choice.h"
#include "runtime/capture.h"
#include "runtime/context.h"
#include "runtime/device_memory.h"

using namespace foothill;

namespace {

struct Rows {
  const char* name;
  const void* data;
  size_t pitch;
};

// Returns whether the runtime allocated the memory.
bool check_rows(const Rows& rows, size_t width, size_t height) {
  required(rows.name, static_cast<const std::byte*>(rows.data));
  size_t span = 0;
  if (__builtin_mul_overflow(height - 1, rows.pitch, &span) ||
      __builtin_add_overflow(span, width, &span) || span > kMaxSpanBytes) {
    fail(ACL_ERROR_INVALID_PARAM,
         "{} would span more than the limit of {} bytes; correct the sizes", rows.name,
         kMaxSpanBytes);
  }
  return check_access(rows.name, rows.data, {0, static_cast<int64_t>(span)},
                      ACL_ERROR_INVALID_PARAM);
}

void check_room(const char* limit_name, size_t limit, const char* size_name, size_t size) {
  if (size > limit) {
    fail({Misuse::Kind::kOutOfBounds}, ACL_ERROR_INVALID_PARAM,
         "{} is {}, more than {} ({}); pass a {} of at most that", size_name, size, limit_name,
         limit, size_name);
  }
}

// Nothing if there are no bytes to copy. As on an NPU, the addresses decide the direction.
std::optional<work::Copy> check_transfer(const Rows& target, const Rows& source, size_t width,
                                         size_t height, int kind) {
  if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE) {
    fail(ACL_ERROR_INVALID_PARAM,
         "kind is {}; pass an aclrtMemcpyKind such as ACL_MEMCPY_HOST_TO_DEVICE", kind);
  }
  if (width == 0 || height == 0) return std::nullopt;
  check_rows(target, width, height);
  const bool pageable = !check_rows(source, width, height);
  const auto pitch = [&](const Rows& rows) {
    return static_cast<int64_t>(height > 1 ? rows.pitch : width);
  };
  return work::Copy{{static_cast<std::byte*>(const_cast<void*>(target.data)), pitch(target),
                     static_cast<const std::byte*>(source.data), pitch(source),
                     static_cast<int64_t>(width), static_cast<int64_t>(height)},
                    kind,
                    pageable};
}

std::optional<work::Copy> check_copy(void* dst, size_t room, const void* src, size_t count,
                                     int kind) {
  check_room("destMax", room, "count", count);
  return check_transfer({"dst", dst, count}, {"src", src, count}, count, 1, kind);
}

std::optional<work::Copy> check_copy_2d(const Rows& target, const Rows& source, size_t width,
                                        size_t height, int kind) {
  check_room("dpitch", target.pitch, "width", width);
  check_room("spitch", source.pitch, "width", width);
  return check_transfer(target, source, width, height, kind);
}

std::optional<Fill> check_fill(void* pointer, size_t room, int32_t value, size_t count) {
  check_room("maxCount", room, "count", count);
  if (count == 0) return std::nullopt;
  check_rows({"devPtr", pointer, count}, count, 1);
  return Fill{static_cast<std::byte*>(pointer), static_cast<int64_t>(count),
              static_cast<uint8_t>(value)};
}

template <class Item, class Act>
void do_now(const Item& item, const Act& act) {
  Backend& target = backend();
  announce_context_needed(nullptr);
  submit(nullptr, item, [&] { act(target); });
}

void copy_now(const std::optional<work::Copy>& copy) {
  require_task_queue_alive();
  if (!copy) return;
  enforce_limits_of_captures();
  do_now(*copy, [&](Backend& target) { target.copy(copy->transfer); });
}

void copy_later(aclrtStream stream, const std::optional<work::Copy>& copy) {
  const std::shared_ptr<Stream> target = find_stream(stream);
  if (!copy) return;
  submit_or_capture(*target, *copy,
                    [&] { target->queue().copy(copy->transfer, copy->pageable_source); });
}

struct Batch {
  void** targets;
  size_t* rooms;
  void** sources;
  size_t* sizes;
  size_t count;
  size_t* failed;
};

// Checks all of the copies before any is made.
void copy_batch(const Batch& batch, FunctionRef<void(const std::optional<work::Copy>&)> make) {
  size_t& failed = required("failIndex", batch.failed) = SIZE_MAX;
  if (batch.count == 0) fail(ACL_ERROR_INVALID_PARAM, "numBatches is 0; pass at least 1");
  required("dsts", batch.targets);
  required("destMax", batch.rooms);
  required("srcs", batch.sources);
  required("sizes", batch.sizes);
  std::vector<std::optional<work::Copy>> copies;
  for (failed = 0; failed < batch.count; ++failed) {
    copies.push_back(check_copy(batch.targets[failed], batch.rooms[failed], batch.sources[failed],
                                batch.sizes[failed], ACL_MEMCPY_DEFAULT));
  }
  for (failed = 0; failed < batch.count; ++failed) make(copies[failed]);
  failed = SIZE_MAX;
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                     aclrtMemcpyKind kind) {
  return guarded(__func__,
                 [&] { copy_now(check_copy(dst, destMax, src, count, enum_value(kind))); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  return guarded(__func__, [&] {
    copy_later(stream, check_copy(dst, destMax, src, count, enum_value(kind)));
  });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  return guarded(__func__, [&] {
    copy_now(
        check_copy_2d({"dst", dst, dpitch}, {"src", src, spitch}, width, height, enum_value(kind)));
  });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  return guarded(__func__, [&] {
    copy_later(stream, check_copy_2d({"dst", dst, dpitch}, {"src", src, spitch}, width, height,
                                     enum_value(kind)));
  });
}

aclError aclrtMemcpyBatch(void** dsts, size_t* destMax, void** srcs, size_t* sizes,
                          size_t numBatches, aclrtMemcpyBatchAttr* /*attrs*/,
                          size_t* /*attrsIndexes*/, size_t /*numAttrs*/, size_t* failIndex) {
  return guarded(__func__, [&] {
    copy_batch({dsts, destMax, srcs, sizes, numBatches, failIndex},
               [](const auto& copy) { copy_now(copy); });
  });
}

aclError aclrtMemcpyBatchAsync(void** dsts, size_t* destMax, void** srcs, size_t* sizes,
                               size_t numBatches, aclrtMemcpyBatchAttr* /*attrs*/,
                               size_t* /*attrsIndexes*/, size_t /*numAttrs*/, size_t* failIndex,
                               aclrtStream stream) {
  return guarded(__func__, [&] {
    copy_batch({dsts, destMax, srcs, sizes, numBatches, failIndex},
               [&](const auto& copy) { copy_later(stream, copy); });
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return guarded(__func__, [&] {
    const auto fill = check_fill(devPtr, maxCount, value, count);
    if (fill) do_now(*fill, [&](Backend& target) { target.fill(*fill); });
  });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream) {
  return guarded(__func__, [&] {
    const std::shared_ptr<Stream> target = find_stream(stream);
    const auto fill = check_fill(devPtr, maxCount, value, count);
    if (fill) submit_or_capture(*target, *fill, [&] { target->queue().fill(*fill); });
  });
}
