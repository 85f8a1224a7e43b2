// What frameworks ask of the platform.
#include <array>

#include "acl/acl_op_compiler.h"
#include "api/client.h"

namespace foothill::test {
namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

TEST(Platform, KeepsCompileOptions) {
  std::array<char, 8> text{};
  EXPECT_EQ(aclGetCompileoptSize(ACL_OP_JIT_COMPILE), text.size());
  EXPECT_OK(aclGetCompileopt(ACL_OP_JIT_COMPILE, text.data(), text.size()));
  EXPECT_STREQ(text.data(), "disable");
  EXPECT_OK(aclSetCompileopt(ACL_DEBUG_DIR, "somewhere"));
  EXPECT_REFUSED(aclGetCompileopt(ACL_DEBUG_DIR, text.data(), text.size()), kInvalid, "least 10");
  EXPECT_REFUSED(aclSetCompileopt(unlisted<aclCompileOpt>(99), ""), kInvalid, "opt is 99");
}

TEST(Platform, DescribesItselfWithoutAContext) {
  aclCANNPackageVersion version;
  EXPECT_OK(aclsysGetCANNVersion(ACL_PKG_NAME_CANN, &version));
  EXPECT_STREQ(version.version, "9.0.0");
  EXPECT_REFUSED(aclsysGetCANNVersion(unlisted<aclCANNPackageName>(8), &version), kInvalid, "is 8");
  EXPECT_STREQ(version.version, "");
  int64_t value = 0;
  EXPECT_OK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE, &value));
  EXPECT_GT(value, 1 << 20);
  EXPECT_REFUSED(aclrtGetDeviceInfo(0, unlisted<aclrtDevAttr>(7), &value), kInvalid, "attr is 7");
}

TEST(Platform, TakesOnlyTheStreamAttributesThatNeedNoEffect) {
  const Client client;
  aclrtStreamAttrValue on{.cacheOpInfoSwitch = 1};
  EXPECT_OK(aclrtSetStreamAttribute(client.stream(), ACL_STREAM_ATTR_CACHE_OP_IFNO, &on));
  EXPECT_REFUSED(aclrtSetStreamAttribute(client.stream(), ACL_STREAM_ATTR_FAILURE_MODE, &on),
                 ACL_ERROR_FEATURE_UNSUPPORTED, "no failure modes");
  EXPECT_REFUSED(aclrtSetStreamAttribute(client.stream(), unlisted<aclrtStreamAttr>(5), &on),
                 kInvalid, "attr is 5");
}

TEST(Platform, RefusesWhatItCannotDo) {
  int64_t option = 0;
  EXPECT_OK(aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1));
  EXPECT_OK(aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &option));
  EXPECT_EQ(option, 1);
  EXPECT_OK(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_INFNAN));
  EXPECT_REFUSED(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION),
                 ACL_ERROR_FEATURE_UNSUPPORTED, "saturating");
  EXPECT_REFUSED(aclmdlInitDump(), ACL_ERROR_FEATURE_UNSUPPORTED, "no dumps");
}

}  // namespace
}  // namespace foothill::test
