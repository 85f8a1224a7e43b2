#include "aclnnop/aclnn_reciprocal.h"
#include "check/checked_run.h"

namespace foothill::test {
namespace {

const Lines kWorkspace{"error workspace"};
const Environment kDemanded{{"FOOTHILL_CHECK_WORKSPACE", "1"}};

struct Prepared {
  explicit Prepared(Client& client, float* in = nullptr) {
    EXPECT_OK(
        aclnnReciprocalGetWorkspaceSize(client.tensor(in != nullptr ? in : ones(client), kCount),
                                        client.tensor(blank(client), kCount), &size, &executor));
    EXPECT_GT(size, 0U);
  }

  void launch(void* workspace, aclrtStream stream) const {
    EXPECT_OK(aclnnReciprocal(workspace, size, executor, stream));
  }

  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
};

TEST(Workspace, IsDemandedAndWritten) {
  expect_findings(
      kWorkspace,
      [](Client& client, bool flawed) {
        const Prepared call(client);
        uint8_t* workspace = client.upload(Bytes(call.size, 0));
        call.launch(flawed ? nullptr : workspace, client.stream());
        synchronize(client.stream());
        EXPECT_EQ(Client::download(workspace, call.size), Bytes(call.size, flawed ? 0 : 0xFF));
      },
      kDemanded);
}

TEST(Workspace, MustBeDeclaredAsLargeAsWasAsked) {
  expect_findings(
      kWorkspace,
      [](Client& client, bool flawed) {
        Prepared call(client);
        void* workspace = client.allocate(call.size);
        if (flawed) --call.size;
        call.launch(workspace, client.stream());
      },
      kDemanded);
}

TEST(Workspace, MustBeAsLargeAsItIsDeclared) {
  expect_findings(
      kWorkspace,
      [](Client& client, bool flawed) {
        const Prepared call(client);
        call.launch(client.allocate(call.size - (flawed ? 1 : 0)), client.stream());
      },
      kDemanded);
}

TEST(Workspace, MustOutlastTheOperator) {
  for (const bool before_launch : {false, true}) {
    expect_findings(
        kWorkspace,
        [&](Client& client, bool flawed) {
          const Prepared call(client);
          void* workspace = allocate_device(call.size);
          if (flawed && before_launch) EXPECT_OK(aclrtFree(workspace));
          call.launch(workspace, client.stream());
          if (!flawed) synchronize(client.stream());
          if (!flawed || !before_launch) EXPECT_OK(aclrtFree(workspace));
        },
        kDemanded);
  }
}

TEST(Workspace, MayBeSharedWithinAStreamButNotBetweenTwo) {
  expect_findings(
      kWorkspace,
      [](Client& client, bool flawed) {
        void* workspace = blank(client);
        Prepared(client).launch(workspace, client.stream());
        Prepared(client).launch(workspace, flawed ? client.new_stream() : client.stream());
      },
      kDemanded);
}

TEST(Workspace, MustNotOverlapAnOperand) {
  expect_findings(
      kWorkspace,
      [](Client& client, bool flawed) {
        float* pool = ones(client, 2 * kCount);
        Prepared(client, pool).launch(pool + kCount - (flawed ? 1 : 0), client.stream());
      },
      kDemanded);
}

TEST(Workspace, SpoilsDataThatIsStillNeeded) {
  const Report report = expect_findings(
      {"error uninitialized-read"},
      [](Client& client, bool flawed) {
        float* needed = ones(client);
        Prepared(client).launch(flawed ? needed : blank(client), client.stream());
        Prepared(client, needed).launch(blank(client), client.stream());
      },
      kDemanded);
  EXPECT_TRUE(report.says("overwrote these bytes as its workspace")) << report.text;
}

}  // namespace
}  // namespace foothill::test
