#include <cmath>

#include "api/client.h"

namespace foothill::test {
namespace {

TEST(Helpers, ReportTheVersionAndRunMode) {
  int32_t major = -1;
  int32_t minor = -1;
  int32_t patch = -1;
  EXPECT_REFUSED(aclrtGetVersion(&major, &minor, nullptr), ACL_ERROR_INVALID_PARAM, "patchVersion");
  EXPECT_EQ((Integers{major, minor}), (Integers{-1, -1}));
  EXPECT_OK(aclrtGetVersion(&major, &minor, &patch));
  EXPECT_EQ((Integers{major, minor, patch}),
            (Integers{ACL_MAJOR_VERSION, ACL_MINOR_VERSION, ACL_PATCH_VERSION}));
  aclrtRunMode mode = ACL_DEVICE;
  EXPECT_OK(aclrtGetRunMode(&mode));
  EXPECT_EQ(mode, ACL_HOST);
}

TEST(Helpers, ConvertFloat16) {
  EXPECT_EQ(aclFloat16ToFloat(0xC100), -2.5F);
  EXPECT_EQ(aclFloat16ToFloat(0x0001), 0x1p-24F);
  EXPECT_TRUE(std::isnan(aclFloat16ToFloat(aclFloatToFloat16(NAN))));
  EXPECT_EQ(aclFloatToFloat16(2049), 0x6800);
  EXPECT_EQ(aclFloatToFloat16(2051), 0x6802);
  EXPECT_EQ(aclFloatToFloat16(65520), 0x7C00);
}

TEST(Helpers, GiveTheSizesOfTypes) {
  const std::vector<std::pair<size_t, std::vector<aclDataType>>> sizes{
      {0, {ACL_STRING, ACL_DT_UNDEFINED, unlisted<aclDataType>(5), unlisted<aclDataType>(1000)}},
      {1, {ACL_BOOL, ACL_INT8, ACL_UINT8, ACL_INT4, ACL_UINT1, ACL_HIFLOAT8, ACL_FLOAT4_E1M2}},
      {2, {ACL_INT16, ACL_UINT16, ACL_FLOAT16, ACL_BF16}},
      {4, {ACL_INT32, ACL_UINT32, ACL_FLOAT, ACL_COMPLEX32}},
      {8, {ACL_INT64, ACL_UINT64, ACL_DOUBLE, ACL_COMPLEX64}},
      {16, {ACL_COMPLEX128}}};
  for (const auto& [size, types] : sizes) {
    for (const aclDataType& type : types) {
      EXPECT_EQ(aclDataTypeSize(type), size) << std::bit_cast<int>(type);
    }
  }
}

TEST(RecentMessage, IsTheLatestOfItsOwnThreadAndIsTakenOnce) {
  EXPECT_NE(aclrtGetRunMode(nullptr), ACL_SUCCESS);
  EXPECT_NE(aclrtGetDeviceCount(nullptr), ACL_SUCCESS);
  EXPECT_OK(aclrtSetDevice(0));
  on_another_thread([] {
    EXPECT_STREQ(aclGetRecentErrMsg(), "");
    EXPECT_NE(aclrtSetDevice(-1), ACL_SUCCESS);
  });
  const char* message = aclGetRecentErrMsg();
  EXPECT_NE(aclrtSetDevice(-1), ACL_SUCCESS);
  EXPECT_TRUE(std::string_view(message).starts_with("aclrtGetDeviceCount: count")) << message;
  EXPECT_STRNE(aclGetRecentErrMsg(), "");
  EXPECT_STREQ(aclGetRecentErrMsg(), "");
}

}  // namespace
}  // namespace foothill::test
