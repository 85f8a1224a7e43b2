// Work behind a blocking callback, and work that is still queued at exit.
#include <unistd.h>

#include "check/checked_run.h"

namespace foothill::test {
namespace {

TEST(Callback, MayFillMemoryForTheWorkBehindIt) {
  for (const bool on_other_stream : {false, true}) {
    const Report report =
        expect_findings({"error uninitialized-read"}, [&](Client& client, bool flawed) {
          float* data = blank(client);
          float* copy = blank(client);
          aclrtStream reader = on_other_stream ? client.new_stream() : client.stream();
          Gate gate(client.stream());
          queue_call(client.stream(), [&] {
            EXPECT_OK(aclrtSetDevice(0));
            Client::overwrite(data, Floats(flawed ? kCount - 1 : kCount, 1));
          });
          queue_copy(client.stream(), copy, data, kBytes, ACL_MEMCPY_DEVICE_TO_DEVICE);
          if (on_other_stream) make_wait(client, reader, client.stream());
          queue_reciprocal(reader, copy, copy, kCount);
          gate.open();
          synchronize(reader);
        });
    EXPECT_EQ(report.field("/calls/0/call"), "aclnnReciprocal");
  }
}

TEST(Callback, MayWaitForAnotherStreamForTheWorkBehindIt) {
  expect_findings({"error stream-race"}, [](Client& client, bool flawed) {
    auto* data = static_cast<uint8_t*>(client.allocate(8));
    aclrtStream other = client.new_stream();
    queue_fill(other, data, 1);
    Gate gate(client.stream());
    queue_call(client.stream(), [&] {
      EXPECT_OK(aclrtSetDevice(0));
      if (!flawed) synchronize(other);
    });
    queue_fill(client.stream(), data, 2);
    gate.open();
    synchronize(client.stream());
  });
}

// Returns once a callback has begun that never ends.
void hold_for_ever(aclrtStream stream) {
  static Flag& begun = *new Flag;
  queue_call(stream, [] {
    begun.raise();
    while (true) pause();
  });
  begun.wait();
}

TEST(Exit, CountsOnlyTheLaunchesThatACallbackHoldsUp) {
  for (const bool is_behind : {false, true}) {
    const Report report = run_program([&] {
      Client& client = *new Client;
      float* data = blank(client);
      hold_for_ever(is_behind ? client.stream() : client.new_stream());
      for (int i = 0; i < 2; ++i) queue_reciprocal(client.stream(), data, data, kCount);
    });
    EXPECT_EQ(report.says("ended with 2 launches still queued"), is_behind) << report.text;
    EXPECT_EQ(report.says("error uninitialized-read"), !is_behind) << report.text;
  }
}

TEST(Exit, WaitsForABadIndexThatIsStillQueued) {
  for (const bool flawed : {false, true}) {
    const Report report = run_program([&] {
      Client& client = *new Client;
      float* data = ones(client, kLargeCount);
      for (int i = 0; i < 200; ++i) queue_reciprocal(client.stream(), data, data, kLargeCount);
      client.queue_fault(client.stream(), flawed ? 2 : 1);
    });
    EXPECT_EQ(report.says("error index-range"), flawed) << report.text;
    EXPECT_FALSE(report.says("still queued")) << report.text;
  }
}

}  // namespace
}  // namespace foothill::test
