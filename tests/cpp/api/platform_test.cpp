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
  EXPECT_OK(aclrtSetStreamAttribute(client.stream(), ACL_STREAM_ATTR_FAILURE_MODE, &on));
  EXPECT_OK(aclrtSetStreamFailureMode(client.stream(), ACL_STOP_ON_FAILURE));
  EXPECT_REFUSED(aclrtSetStreamFailureMode(client.stream(), 2), kInvalid, "the mode is 2");
  EXPECT_REFUSED(
      aclrtSetStreamAttribute(client.stream(), ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK, &on),
      ACL_ERROR_FEATURE_UNSUPPORTED, "no overflow checks");
  EXPECT_REFUSED(aclrtSetStreamAttribute(client.stream(), unlisted<aclrtStreamAttr>(5), &on),
                 kInvalid, "attr is 5");
}

TEST(Platform, KnowsEachAttributeThatItLists) {
  const aclCannAttr* list = nullptr;
  size_t count = 0;
  EXPECT_OK(aclGetCannAttributeList(&list, &count));
  EXPECT_EQ(count, 3U);
  int32_t value = 0;
  for (size_t i = 0; i < count; ++i) EXPECT_OK(aclGetCannAttribute(list[i], &value));
}

TEST(Platform, ReportsWhetherADeviceIsBusy) {
  const Client client;
  aclrtUtilizationInfo info{};
  {
    const Gate gate(client.stream());
    EXPECT_OK(aclrtGetDeviceUtilizationRate(0, &info));
    EXPECT_EQ(info.cubeUtilization, 100);
  }
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_OK(aclrtGetDeviceUtilizationRate(0, &info));
  EXPECT_EQ(info.vectorUtilization, 0);
}

TEST(Platform, AThreadHasItsStreamsLimitAndAStreamItsDevices) {
  const Client client;
  constexpr aclrtDevResLimitType kCube = ACL_RT_DEV_RES_CUBE_CORE;
  const auto of_thread = [] {
    uint32_t value = 0;
    EXPECT_OK(aclrtGetResInCurrentThread(kCube, &value));
    return value;
  };
  const uint32_t cores = of_thread();
  EXPECT_OK(aclrtSetDeviceResLimit(0, kCube, 1200));
  EXPECT_OK(aclrtUseStreamResInCurrentThread(client.stream()));
  EXPECT_EQ(of_thread(), 1200U);
  EXPECT_OK(aclrtSetStreamResLimit(client.stream(), kCube, 500));
  EXPECT_EQ(of_thread(), 500U);
  EXPECT_OK(aclrtUnuseStreamResInCurrentThread(client.stream()));
  EXPECT_EQ(of_thread(), 1200U);
  EXPECT_OK(aclrtResetDeviceResLimit(0));
  EXPECT_EQ(of_thread(), cores);
  EXPECT_REFUSED(aclrtSetDeviceResLimit(0, kCube, 0), kInvalid, "value is 0");
  EXPECT_REFUSED(aclrtSetDeviceResLimit(0, unlisted<aclrtDevResLimitType>(2), 1), kInvalid, "is 2");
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
