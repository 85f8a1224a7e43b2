// The legacy operator interface, and what frameworks ask of the platform.
#include <array>
#include <string>

#include "acl/acl_op_compiler.h"
#include "api/client.h"

namespace foothill::test {
namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

class LegacyOperators : public ClientTest {
 protected:
  ~LegacyOperators() override {
    for (aclTensorDesc* description : descriptions_) aclDestroyTensorDesc(description);
    for (aclDataBuffer* buffer : buffers_) EXPECT_OK(aclDestroyDataBuffer(buffer));
  }

  aclTensorDesc* target() const { return descriptions_[1]; }
  Floats result() const { return download(target_, 2); }

  aclError execute(const char* type) {
    return aclopCompileAndExecuteV2(type, 1, descriptions_.data(), buffers_.data(), 1,
                                    &descriptions_[1], &buffers_[1], nullptr, ACL_ENGINE_SYS,
                                    ACL_COMPILE_SYS, nullptr, stream());
  }

 private:
  int64_t size_ = 2;
  float* target_ = upload(Floats{0, 0});
  std::array<aclTensorDesc*, 2> descriptions_{
      aclCreateTensorDesc(ACL_FLOAT, 1, &size_, ACL_FORMAT_ND),
      aclCreateTensorDesc(ACL_FLOAT, 1, &size_, ACL_FORMAT_NCHW)};
  std::array<aclDataBuffer*, 2> buffers_{aclCreateDataBuffer(upload(Floats{3, 4}), 8),
                                         aclCreateDataBuffer(target_, 8)};
};

TEST_F(LegacyOperators, IdentityCopies) {
  EXPECT_OK(execute("Identity"));
  EXPECT_EQ(result(), (Floats{3, 4}));
}

TEST_F(LegacyOperators, AnyOtherIsRefusedByName) {
  EXPECT_REFUSED(execute("Conv2D"), ACL_ERROR_OP_NOT_FOUND, "lacks the legacy operator \"Conv2D\"");
  EXPECT_REFUSED(execute(nullptr), kInvalid, "opType");
  EXPECT_EQ(result(), (Floats{0, 0}));
}

TEST_F(LegacyOperators, IdentityChangesNoSizeAndNoLayout) {
  const int64_t longer = 3;
  EXPECT_OK(aclSetTensorShape(target(), 1, &longer));
  EXPECT_REFUSED(execute("Identity"), kInvalid, "must agree");
  EXPECT_OK(aclSetTensorFormat(target(), ACL_FORMAT_FRACTAL_NZ));
  EXPECT_REFUSED(execute("Identity"), ACL_ERROR_FEATURE_UNSUPPORTED, "to 29");
  EXPECT_EQ(result(), (Floats{0, 0}));
}

TEST_F(LegacyOperators, DescriptionsAnswerForThemselves) {
  int64_t size = 0;
  EXPECT_EQ(aclGetTensorDescType(target()), ACL_FLOAT);
  EXPECT_EQ(aclGetTensorDescFormat(target()), ACL_FORMAT_NCHW);
  EXPECT_EQ(aclGetTensorDescNumDims(target()), 1U);
  EXPECT_OK(aclGetTensorDescDimV2(target(), 0, &size));
  EXPECT_EQ(size, 2);
  EXPECT_REFUSED(aclGetTensorDescDimV2(target(), 1, &size), kInvalid, "index is 1");
  EXPECT_NOT_CREATED(aclCreateTensorDesc(ACL_FLOAT, -1, nullptr, ACL_FORMAT_ND), "numDims");
  aclopAttr* attributes = aclopCreateAttr();
  EXPECT_OK(aclopSetAttrInt(attributes, "axis", 0));
  aclopDestroyAttr(attributes);
  EXPECT_REFUSED(aclopSetAttrInt(attributes, "axis", 0), kInvalid, "destroyed");
}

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
