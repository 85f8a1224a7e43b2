#include "api/client.h"

#include <memory>
#include <string>
#include <utility>

#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_take.h"

namespace foothill::test {
namespace {

void expect_message(const CallSite& site, std::string_view cause) {
  const std::string_view message = aclGetRecentErrMsg();
  const std::string_view function = site.text.substr(0, site.text.find('('));
  const bool named = !function.starts_with("acl") || message.starts_with(function);
  if (named && message.find(cause) != std::string_view::npos) return;
  ADD_FAILURE_AT(site.file, site.line) << site.text << " should name itself and say \"" << cause
                                       << "\", but says \"" << message << '"';
}

}  // namespace

void expect_status(const CallSite& site, aclError status, aclError expected,
                   std::string_view cause) {
  if (status != expected) {
    ADD_FAILURE_AT(site.file, site.line) << site.text << " gives " << status << " instead of "
                                         << expected << ". " << aclGetRecentErrMsg();
  } else if (status != ACL_SUCCESS) {
    expect_message(site, cause);
  }
}

void expect_null(const CallSite& site, const void* handle, std::string_view cause) {
  if (handle == nullptr) return expect_message(site, cause);
  ADD_FAILURE_AT(site.file, site.line) << site.text << " should give null";
}

Client::Client(int device) {
  EXPECT_OK(aclrtSetDevice(device));
  stream_ = new_stream();
}

Client::~Client() {
  for (; !releases_.empty(); releases_.pop_back()) releases_.back()();
}

aclrtStream Client::new_stream() {
  aclrtStream stream = nullptr;
  EXPECT_OK(aclrtCreateStream(&stream));
  releases_.emplace_back([stream] { EXPECT_OK(aclrtDestroyStream(stream)); });
  return stream;
}

aclrtEvent Client::new_event() {
  aclrtEvent event = nullptr;
  EXPECT_OK(aclrtCreateEvent(&event));
  releases_.emplace_back([event] { EXPECT_OK(aclrtDestroyEvent(event)); });
  return event;
}

void* Client::allocate(size_t size) {
  void* data = nullptr;
  EXPECT_OK(aclrtMalloc(&data, size, ACL_MEM_MALLOC_HUGE_FIRST));
  releases_.emplace_back([data] { EXPECT_OK(aclrtFree(data)); });
  return data;
}

aclTensor* Client::owned(aclTensor* tensor) {
  releases_.emplace_back([tensor] { EXPECT_OK(aclDestroyTensor(tensor)); });
  return tensor;
}

aclTensor* Client::tensor(float* data, int64_t count, int64_t stride, int64_t offset) {
  return owned(create_vector(data, ACL_FLOAT, count, stride, offset));
}

aclTensor* Client::tensor(int64_t* data, int64_t count) {
  return owned(create_vector(data, ACL_INT64, count));
}

void Client::queue_fault(aclrtStream stream, int64_t bad_index) {
  aclOpExecutor* take =
      prepare(aclnnTakeGetWorkspaceSize, tensor(upload(Floats{1, 2}), 2),
              tensor(upload(Integers{bad_index}), 1), tensor(upload(Floats{0}), 1));
  EXPECT_OK(aclnnTake(nullptr, 0, take, stream));
}

aclTensor* create_vector(void* data, aclDataType type, int64_t count, int64_t stride,
                         int64_t offset) {
  aclTensor* tensor =
      aclCreateTensor(&count, 1, type, &stride, offset, ACL_FORMAT_ND, &count, 1, data);
  EXPECT_NE(tensor, nullptr) << aclGetRecentErrMsg();
  return tensor;
}

void queue_reciprocal(aclrtStream stream, float* in, float* out, int64_t count) {
  aclTensor* self = create_vector(in, ACL_FLOAT, count);
  aclTensor* result = create_vector(out, ACL_FLOAT, count);
  aclOpExecutor* executor = prepare(aclnnReciprocalGetWorkspaceSize, self, result);
  EXPECT_OK(aclnnReciprocal(nullptr, 0, executor, stream));
  EXPECT_OK(aclDestroyTensor(self));
  EXPECT_OK(aclDestroyTensor(result));
}

void queue_fill(aclrtStream stream, uint8_t* data, uint8_t value, size_t count) {
  EXPECT_OK(aclrtMemsetAsync(data, count, value, count, stream));
}

void call_boxed(void* function) {
  const std::unique_ptr<std::function<void()>> owner(static_cast<std::function<void()>*>(function));
  (*owner)();
}

void* boxed(std::function<void()> function) {
  return new std::function<void()>(std::move(function));
}

void queue_call(aclrtStream stream, std::function<void()> function) {
  EXPECT_OK(aclrtLaunchHostFunc(stream, call_boxed, boxed(std::move(function))));
}

bool is_idle(aclrtStream stream) {
  aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;
  EXPECT_OK(aclrtStreamQuery(stream, &status));
  EXPECT_TRUE(status == ACL_STREAM_STATUS_COMPLETE || status == ACL_STREAM_STATUS_NOT_READY);
  return status == ACL_STREAM_STATUS_COMPLETE;
}

Gate::Gate(aclrtStream stream) {
  queue_call(stream, [this] {
    opened_.wait();
    passed_.raise();
  });
}

Gate::~Gate() {
  open();
  passed_.wait();
}

void Gate::expect_to_hold(const std::function<void()>& call) {
  aclrtContext context = nullptr;
  EXPECT_OK(aclrtGetCurrentContext(&context));
  const Background caller([&] {
    EXPECT_OK(aclrtSetCurrentContext(context));
    call();
  });
  EXPECT_TRUE(caller.blocks());
  open();
}

}  // namespace foothill::test
