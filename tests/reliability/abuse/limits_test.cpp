// The limit on streams. The API tests have those on ranks, sizes, devices and queues.
#include "api/client.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

constexpr size_t kMaxStreams = 16'384;

void expect_no_room() {
  aclrtStream stream = nullptr;
  aclrtContext context = nullptr;
  EXPECT_REFUSED(aclrtCreateStream(&stream), ACL_ERROR_RT_NO_STREAM_RESOURCE, "16384");
  EXPECT_REFUSED(aclrtCreateContext(&context, 0), ACL_ERROR_RT_NO_STREAM_RESOURCE, "16384");
  EXPECT_EQ(stream, nullptr);
  EXPECT_EQ(context, nullptr);
}

TEST(Limits, StreamsCountUntilTheyAreDestroyedAndTheirWorkIsDone) {
  in_fresh_process({}, [] {
    EXPECT_OK(aclrtSetDevice(0));
    std::vector<aclrtStream> streams(kMaxStreams - 1);  // The context has one too.
    for (aclrtStream& stream : streams) EXPECT_OK(aclrtCreateStream(&stream));
    expect_no_room();

    Gate gate(streams[0]);
    EXPECT_OK(aclrtDestroyStreamForce(streams[0]));
    expect_no_room();
    gate.open();
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_OK(aclrtCreateStream(streams.data()));
    expect_no_room();
    for (aclrtStream stream : streams) EXPECT_OK(aclrtDestroyStream(stream));
  });
}

}  // namespace
}  // namespace foothill::test
