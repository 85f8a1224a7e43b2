// The legacy operator interface.
#include <array>
#include <string>
#include <vector>

#include "acl/acl_op_compiler.h"
#include "api/client.h"

namespace foothill::test {
namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

class LegacyOperators : public ClientTest {
 protected:
  LegacyOperators() {
    add_input(ACL_FLOAT, {2}, upload(Floats{3, 4}), 8);
    set_output({2}, Floats{0, 0});
  }

  ~LegacyOperators() override {
    aclopDestroyAttr(attributes_);
    for (aclTensorDesc* description : inputs_) aclDestroyTensorDesc(description);
    for (aclDataBuffer* buffer : buffers_) EXPECT_OK(aclDestroyDataBuffer(buffer));
    aclDestroyTensorDesc(target_);
    EXPECT_OK(aclDestroyDataBuffer(target_buffer_));
  }

  aclTensorDesc* add_input(aclDataType dtype, const std::vector<int64_t>& shape, void* data,
                           size_t bytes, aclFormat format = ACL_FORMAT_ND) {
    buffers_.push_back(aclCreateDataBuffer(data, bytes));
    return inputs_.emplace_back(
        aclCreateTensorDesc(dtype, static_cast<int>(shape.size()), shape.data(), format));
  }

  void set_output(const std::vector<int64_t>& shape, const Floats& storage) {
    aclDestroyTensorDesc(target_);
    target_ = aclCreateTensorDesc(ACL_FLOAT, static_cast<int>(shape.size()), shape.data(),
                                  ACL_FORMAT_NCHW);
    EXPECT_OK(aclUpdateDataBuffer(target_buffer_, upload(storage), storage.size() * sizeof(float)));
  }

  aclopAttr* attributes() const { return attributes_; }
  aclTensorDesc* target() const { return target_; }
  Floats result() const {
    return download(static_cast<float*>(aclGetDataBufferAddr(target_buffer_)),
                    aclGetDataBufferSizeV2(target_buffer_) / sizeof(float));
  }

  aclError execute(const char* type) {
    return aclopCompileAndExecuteV2(type, static_cast<int>(inputs_.size()), inputs_.data(),
                                    buffers_.data(), 1, &target_, &target_buffer_, attributes_,
                                    ACL_ENGINE_SYS, ACL_COMPILE_SYS, nullptr, stream());
  }

 private:
  std::vector<aclTensorDesc*> inputs_;
  std::vector<aclDataBuffer*> buffers_;
  aclTensorDesc* target_ = nullptr;
  aclDataBuffer* target_buffer_ = aclCreateDataBuffer(nullptr, 0);
  aclopAttr* attributes_ = aclopCreateAttr();
};

TEST_F(LegacyOperators, IdentityCopies) {
  EXPECT_OK(execute("Identity"));
  EXPECT_EQ(result(), (Floats{3, 4}));
}

TEST_F(LegacyOperators, AMissingTypeIsRefusedByName) {
  EXPECT_REFUSED(execute("Unheard"), ACL_ERROR_OP_NOT_FOUND,
                 "lacks the legacy operator \"Unheard\"");
  EXPECT_REFUSED(execute(nullptr), kInvalid, "opType");
  EXPECT_EQ(result(), (Floats{0, 0}));
}

TEST_F(LegacyOperators, IdentityConvertsTheFormatWithinTheBuffer) {
  EXPECT_OK(aclSetTensorFormat(target(), ACL_FORMAT_FRACTAL_NZ));
  EXPECT_REFUSED(execute("Identity"), kInvalid, "must agree");
  EXPECT_EQ(result(), (Floats{0, 0}));
  set_output({2}, Floats(256, 7));
  EXPECT_OK(aclSetTensorFormat(target(), ACL_FORMAT_FRACTAL_NZ));
  EXPECT_OK(execute("Identity"));
  Floats column(256, 0);
  column[0] = 3;
  column[16] = 4;
  EXPECT_EQ(result(), column);
}

TEST_F(LegacyOperators, AnUnknownFormatOrAWrongStorageIsRefused) {
  EXPECT_OK(aclSetTensorFormat(target(), static_cast<aclFormat>(15)));
  EXPECT_REFUSED(execute("Identity"), kInvalid, "format 15, which is unknown");
  const std::array<int64_t, 4> storage{7, 7, 7, 2};
  EXPECT_OK(aclSetTensorFormat(target(), ACL_FORMAT_FRACTAL_NZ));
  EXPECT_OK(aclSetTensorShape(target(), storage.size(), storage.data()));
  EXPECT_REFUSED(execute("Identity"), kInvalid, "the storage's shape [7, 7, 7, 2]");
}

TEST_F(LegacyOperators, ImagesMustHaveTheirChannelsFirst) {
  add_input(ACL_FLOAT, {1, 2, 1, 1}, upload(Floats{1, 1}), 8, ACL_FORMAT_NHWC);
  EXPECT_REFUSED(execute("Conv2D"), kInvalid, "input 1 has the format NHWC");
}

TEST_F(LegacyOperators, AttributesCountAndAnUnknownOneIsRefused) {
  EXPECT_REFUSED(execute("ThresholdV2D"), kInvalid, "threshold is missing");
  EXPECT_OK(aclopSetAttrFloat(attributes(), "threshold", 3.5F));
  EXPECT_OK(aclopSetAttrFloat(attributes(), "value", -1));
  EXPECT_OK(execute("ThresholdV2D"));
  EXPECT_EQ(result(), (Floats{-1, 4}));
  EXPECT_REFUSED(execute("Exp"), kInvalid, "threshold is given");
}

TEST_F(LegacyOperators, AnAxisMustBeAConstant) {
  int32_t axis = 0;
  aclTensorDesc* axes = add_input(ACL_INT32, {1}, upload(Floats{0}), 4);
  EXPECT_REFUSED(execute("ReverseV2"), kInvalid, "input 1 is in device memory");
  EXPECT_OK(aclSetTensorConst(axes, &axis, sizeof axis));
  axis = 9;
  EXPECT_OK(execute("ReverseV2"));
  EXPECT_EQ(result(), (Floats{4, 3}));
}

TEST_F(LegacyOperators, AnOutputGetsTheSizeThatTheDataGives) {
  std::array<uint8_t, 2> mask{0, 1};
  EXPECT_OK(aclSetTensorPlaceMent(add_input(ACL_BOOL, {2}, mask.data(), 2), ACL_MEMTYPE_HOST));
  EXPECT_OK(execute("MaskedSelect"));
  EXPECT_EQ(aclGetTensorDescElementCount(target()), 1U);
  EXPECT_EQ(result()[0], 4);
}

TEST_F(LegacyOperators, DescriptionsAnswerForThemselves) {
  int64_t size = 0;
  EXPECT_EQ(aclGetTensorDescType(target()), ACL_FLOAT);
  EXPECT_EQ(aclGetTensorDescFormat(target()), ACL_FORMAT_NCHW);
  EXPECT_EQ(aclGetTensorDescNumDims(target()), 1U);
  EXPECT_OK(aclGetTensorDescDimV2(target(), 0, &size));
  EXPECT_EQ(size, 2);
  EXPECT_EQ(aclGetTensorDescSize(target()), 8U);
  aclSetTensorDescName(target(), "y");
  EXPECT_STREQ(aclGetTensorDescName(target()), "y");
  EXPECT_REFUSED(aclGetTensorDescDimV2(target(), 1, &size), kInvalid, "index is 1");
  EXPECT_NOT_CREATED(aclCreateTensorDesc(ACL_FLOAT, -1, nullptr, ACL_FORMAT_ND), "numDims");
  aclopAttr* attributes = aclopCreateAttr();
  EXPECT_OK(aclopSetAttrInt(attributes, "axis", 0));
  aclopDestroyAttr(attributes);
  EXPECT_REFUSED(aclopSetAttrInt(attributes, "axis", 0), kInvalid, "destroyed");
}

}  // namespace
}  // namespace foothill::test
