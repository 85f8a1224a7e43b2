#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "api/client.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

// Unlike the API tests' children, this one leaves through exit, where a leak checker looks.
TEST(ForkedChild, ExitsCleanlyWithWorkQueuedInTheParent) {
  Client client;
  uint8_t* byte = client.upload(Bytes{0});
  const Gate gate(client.stream());
  queue_fill(client.stream(), byte, 1);
  const pid_t child = fork_child();
  if (child == 0) std::exit(EXIT_SUCCESS);
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace foothill::test
