// How a fault is traced to its launch where the checker cannot read the indices, as on a GPU.
#include <gtest/gtest.h>

#include "check/rules/values.h"

namespace foothill::check {
namespace {

TEST(Suspects, AreTheOperatorsLaunchesOnThatStreamSinceItWasLastClear) {
  const StreamInfo stream{1, 0, false, nullptr};
  const StreamInfo other{2, 0, false, nullptr};
  const Site here(Stack{{1}});
  const Site there(Stack{{2}});
  const Error fault(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "aclnnScatter: the index is 9");
  Suspects suspects;
  suspects.add(stream, {"aclnnScatter", "", &here, {}});
  suspects.add(stream, {"aclnnScatter", "", &here, {}});
  suspects.add(stream, {"aclnnScatterNd", "", &there, {}});
  suspects.add(other, {"aclnnScatter", "", &there, {}});

  const std::optional<Finding> finding = suspects.blame(stream, fault);
  ASSERT_TRUE(finding.has_value());
  EXPECT_EQ(finding->id, Id::kIndexRange);
  ASSERT_EQ(finding->parties.size(), 1U);
  EXPECT_EQ(finding->parties[0].caller.site, &here);
  EXPECT_FALSE(suspects.blame(stream, {ACL_ERROR_RT_MEMORY_ALLOCATION, "aclnnScatter: no room"}));

  suspects.acquit(stream);
  EXPECT_FALSE(suspects.blame(stream, fault));
  EXPECT_TRUE(suspects.blame(other, fault));
}

}  // namespace
}  // namespace foothill::check
