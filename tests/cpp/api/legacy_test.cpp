// The legacy operator interface.
#include <array>
#include <string>
#include <vector>

#include "acl/acl_op_compiler.h"
#include "aclnnop/aclnn_cat.h"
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

  // Every output is the target.
  aclError execute(const char* type, int output_count = 1) {
    std::vector<aclTensorDesc*> outputs(output_count, target_);
    std::vector<aclDataBuffer*> output_buffers(output_count, target_buffer_);
    return aclopCompileAndExecuteV2(type, static_cast<int>(inputs_.size()), inputs_.data(),
                                    buffers_.data(), output_count, outputs.data(),
                                    output_buffers.data(), attributes_, ACL_ENGINE_SYS,
                                    ACL_COMPILE_SYS, nullptr, stream());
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

TEST_F(LegacyOperators, ACastsAttributeMustNameTheOutputsDType) {
  EXPECT_OK(aclopSetAttrInt(attributes(), "dst_type", ACL_INT32));
  EXPECT_REFUSED(execute("Cast"), kInvalid, "dst_type is 3");
  EXPECT_OK(aclopSetAttrInt(attributes(), "dst_type", ACL_FLOAT));
  EXPECT_OK(execute("Cast"));
  EXPECT_EQ(result(), (Floats{3, 4}));
}

TEST_F(LegacyOperators, AnOutputThatTheTypeDoesNotWriteIsRefused) {
  EXPECT_REFUSED(execute("Exp", 2), kInvalid, "output 1 is given");
  EXPECT_EQ(result(), (Floats{0, 0}));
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

TEST(LegacyDescriptors, HaveTheOlderGettersAndSetters) {
  const std::array<int64_t, 2> dims{2, 3};
  aclTensorDesc* desc = aclCreateTensorDesc(ACL_FLOAT, 1, dims.data(), ACL_FORMAT_ND);
  EXPECT_OK(aclSetTensorOriginShape(desc, 2, dims.data()));
  EXPECT_OK(aclSetTensorOriginFormat(desc, ACL_FORMAT_NC));
  EXPECT_OK(aclSetTensorStorageShape(desc, 1, dims.data()));
  EXPECT_OK(aclSetTensorStorageFormat(desc, ACL_FORMAT_FRACTAL_NZ));
  EXPECT_EQ(aclGetTensorDescFormat(desc), ACL_FORMAT_NC);
  EXPECT_EQ(aclGetTensorDescDim(desc, 1), 3);
  EXPECT_EQ(aclGetTensorDescDim(desc, 2), -1);
  std::array<int64_t, 2> range{};
  EXPECT_OK(aclGetTensorDescDimRange(desc, 0, 2, range.data()));
  EXPECT_EQ(range, (std::array<int64_t, 2>{2, 2}));
  aclDestroyTensorDesc(desc);
  for (const size_t size : {size_t{24}, (size_t{1} << 32U) + 24}) {
    aclDataBuffer* buffer = aclCreateDataBuffer(nullptr, size);
    EXPECT_EQ(aclGetDataBufferSize(buffer), size == 24 ? 24U : 0U);
    EXPECT_OK(aclDestroyDataBuffer(buffer));
  }
}

TEST(ListArguments, GetNewAddressesMemberByMember) {
  Client client;
  const std::array<const aclTensor*, 2> members{
      create_vector(client.upload(Floats{1}), ACL_FLOAT, 1),
      create_vector(client.upload(Floats{2}), ACL_FLOAT, 1)};
  aclTensorList* list = aclCreateTensorList(members.data(), 2);
  float* out = client.upload(Floats(2));
  aclOpExecutor* cat = prepare(aclnnCatGetWorkspaceSize, list, 0, client.tensor(out, 2));
  float* other = client.upload(Floats{7});
  EXPECT_OK(aclSetDynamicInputTensorAddr(cat, 0, 1, list, other));
  EXPECT_REFUSED(aclSetDynamicTensorAddr(cat, 0, 2, list, other), ACLNN_ERR_PARAM_INVALID,
                 "relativeIndex is 2");
  EXPECT_REFUSED(AclSetDynamicOutputTensorAddr(cat, 1, 0, list, other), ACLNN_ERR_PARAM_INVALID,
                 "irIndex is 1");
  void* address = nullptr;
  EXPECT_OK(aclGetRawTensorAddr(members[1], &address));
  EXPECT_EQ(address, other);
  EXPECT_OK(aclSetRawTensorAddr(const_cast<aclTensor*>(members[1]), out));
  EXPECT_OK(aclnnCat(nullptr, 0, cat, client.stream()));
  EXPECT_OK(aclrtSynchronizeStream(client.stream()));
  EXPECT_EQ(Client::download(out, 2), (Floats{1, 7}));
  EXPECT_OK(aclDestroyTensorList(list));
}

}  // namespace
}  // namespace foothill::test
