// The profiler's entry points. tests/pytorch has what is made of a recording.
#include <filesystem>
#include <fstream>
#include <sstream>

#include "acl/acl_prof.h"
#include "api/client.h"

namespace foothill::test {
namespace {

namespace fs = std::filesystem;
using Profiler = ClientTest;

TEST_F(Profiler, RecordsOnlyBetweenItsStartAndItsStop) {
  const std::string folder = testing::TempDir() + "profile-" + std::to_string(getpid());
  uint32_t device = 0;
  aclprofConfig* config = aclprofCreateConfig(&device, 1, ACL_AICORE_NONE, nullptr, 0);
  EXPECT_REFUSED(aclprofStart(config), ACL_ERROR_PROF_NOT_RUN, "aclprofInit");
  EXPECT_REFUSED(aclprofInit("/proc/none", 10), ACL_ERROR_INVALID_FILE, "cannot be made");
  EXPECT_OK(aclprofInit(folder.c_str(), folder.size()));
  EXPECT_REFUSED(aclprofStop(config), ACL_ERROR_PROF_NOT_RUN, "no recording");
  float* data = upload(Floats{2});
  {
    const Gate earlier_work(stream());
    EXPECT_OK(aclprofStart(config));
    EXPECT_REFUSED(aclprofStart(config), ACL_ERROR_PROF_ALREADY_RUN, "under way");
    queue_reciprocal(stream(), data, data, 1);
    EXPECT_OK(aclprofMarkEx("halfway there", 7, stream()));
  }
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_OK(aclprofStop(config));
  EXPECT_OK(aclrtMemset(data, 4, 0, 4));
  EXPECT_OK(aclprofDestroyConfig(config));
  EXPECT_OK(aclprofFinalize());

  std::stringstream text;
  text << std::ifstream(fs::directory_iterator(folder)->path() / "host/trace.json").rdbuf();
  EXPECT_NE(text.str().find(R"("aclnnReciprocal","cat":"operator")"), std::string::npos);
  EXPECT_NE(text.str().find(R"("halfway")"), std::string::npos);
  EXPECT_EQ(text.str().find("aclrtMemset"), std::string::npos);
  fs::remove_all(folder);
}

}  // namespace
}  // namespace foothill::test
