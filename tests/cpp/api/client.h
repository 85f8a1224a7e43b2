// What the API tests share: checks of statuses, and a small client of the runtime.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "support/threads.h"

// A refusal's message must name the function and contain `cause`.
#define EXPECT_REFUSED(call, status, cause) \
  ::foothill::test::expect_status({#call, __FILE__, __LINE__}, (call), (status), (cause))
#define EXPECT_OK(call) EXPECT_REFUSED(call, ACL_SUCCESS, "")
#define EXPECT_NOT_CREATED(call, cause) \
  ::foothill::test::expect_null({#call, __FILE__, __LINE__}, (call), (cause))

namespace foothill::test {

struct CallSite {
  std::string_view text;
  const char* file;
  int line;
};

void expect_status(const CallSite& site, aclError status, aclError expected,
                   std::string_view cause);
void expect_null(const CallSite& site, const void* handle, std::string_view cause);

// A value that C can pass for an enum, although it is no enumerator.
template <class Enum>
Enum unlisted(int value) {
  return std::bit_cast<Enum>(value);
}

using Bytes = std::vector<uint8_t>;
using Floats = std::vector<float>;
using Integers = std::vector<int64_t>;

// More elements, and more bytes of floats, than a stream leaves to its caller.
inline constexpr int64_t kLargeCount = 300'000;

// How many items may wait on one stream.
inline constexpr int kQueueLimit = 16'384;

// Sets a device and makes a stream. It releases all that it has handed out.
class Client {
 public:
  explicit Client(int device = 0);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  aclrtStream stream() const { return stream_; }
  aclrtStream new_stream();
  aclrtEvent new_event();
  void* allocate(size_t size);

  template <class T>
  T* upload(const std::vector<T>& values) {
    auto* data = static_cast<T*>(allocate(values.size() * sizeof(T)));
    overwrite(data, values);
    return data;
  }
  template <class T>
  static void overwrite(T* data, const std::vector<T>& values) {
    const size_t size = values.size() * sizeof(T);
    EXPECT_OK(aclrtMemcpy(data, size, values.data(), size, ACL_MEMCPY_HOST_TO_DEVICE));
  }
  // Waits for no stream.
  template <class T>
  static std::vector<T> download(const T* data, size_t count) {
    std::vector<T> values(count);
    const size_t size = count * sizeof(T);
    EXPECT_OK(aclrtMemcpy(values.data(), size, data, size, ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

  // Vectors.
  aclTensor* tensor(float* data, int64_t count, int64_t stride = 1, int64_t offset = 0);
  aclTensor* tensor(int64_t* data, int64_t count);

  // Queues a Take whose index is out of range.
  void queue_fault(aclrtStream stream, int64_t bad_index = 7);

 private:
  aclTensor* owned(aclTensor* tensor);

  std::vector<std::function<void()>> releases_;
  aclrtStream stream_;
};

class ClientTest : public testing::Test, public Client {};

aclTensor* create_vector(void* data, aclDataType type, int64_t count, int64_t stride = 1,
                         int64_t offset = 0);

// Runs a phase 1, which must succeed and ask for no workspace.
template <class PhaseOne, class... Arguments>
aclOpExecutor* prepare(PhaseOne phase_one, Arguments... arguments) {
  uint64_t workspace_size = 1;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(phase_one(arguments..., &workspace_size, &executor));
  EXPECT_EQ(workspace_size, 0U);
  return executor;
}

// Both phases, with descriptors that are destroyed at once.
void queue_reciprocal(aclrtStream stream, float* in, float* out, int64_t count);
void queue_fill(aclrtStream stream, uint8_t* data, uint8_t value, size_t count = 1);

// An aclrtCallback or aclrtHostFunc that calls, and then deletes, what `boxed` returned.
void call_boxed(void* function);
void* boxed(std::function<void()> function);
void queue_call(aclrtStream stream, std::function<void()> function);

bool is_idle(aclrtStream stream);

// Holds up a stream until it is opened or destroyed.
class Gate {
 public:
  explicit Gate(aclrtStream stream);
  ~Gate();

  void open() { opened_.raise(); }
  // Checks that the call waits, then opens and lets it return.
  void expect_to_hold(const std::function<void()>& call);

 private:
  Flag opened_;
  Flag passed_;
};

}  // namespace foothill::test
