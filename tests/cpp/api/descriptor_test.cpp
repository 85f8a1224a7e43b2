// Tensors, scalars, arrays and lists.
#include "api/client.h"

namespace foothill::test {
namespace {

constexpr int64_t kMaxSpan = int64_t{1} << 56;
constexpr uint64_t kTooLong = (uint64_t{1} << 28) + 1;

aclTensor* create_tensor(const Integers& shape, const Integers& strides = {}, int64_t offset = 0,
                         aclDataType type = ACL_FLOAT) {
  return aclCreateTensor(shape.data(), shape.size(), type,
                         strides.empty() ? nullptr : strides.data(), offset, ACL_FORMAT_ND, nullptr,
                         0, nullptr);
}

aclScalar* create_scalar() {
  double value = 1;
  return aclCreateScalar(&value, ACL_DOUBLE);
}

Integers dims(decltype(aclGetViewShape) getter, const aclTensor* tensor) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  EXPECT_OK(getter(tensor, &values, &count));
  Integers result(values, values + count);
  delete[] values;
  return result;
}

template <class T, class Handle>
T property(aclnnStatus (*getter)(const Handle*, T*), const Handle* handle) {
  T value{};
  EXPECT_OK(getter(handle, &value));
  return value;
}

TEST(Tensors, KeepACopyOfTheirDescription) {
  Integers numbers{2, 3, -1, 4, 50};
  aclTensor* tensor = aclCreateTensor(numbers.data(), 2, ACL_BF16, &numbers[2], 7, ACL_FORMAT_NC,
                                      &numbers[4], 1, nullptr);
  numbers.assign(numbers.size(), 0);
  EXPECT_EQ(dims(aclGetViewShape, tensor), (Integers{2, 3}));
  EXPECT_EQ(dims(aclGetViewStrides, tensor), (Integers{-1, 4}));
  EXPECT_EQ(dims(aclGetStorageShape, tensor), Integers{50});
  EXPECT_EQ(property(aclGetViewOffset, tensor), 7);
  EXPECT_EQ(property(aclGetFormat, tensor), ACL_FORMAT_NC);
  EXPECT_EQ(property(aclGetDataType, tensor), ACL_BF16);
  EXPECT_OK(aclDestroyTensor(tensor));
}

TEST(Tensors, AreRowMajorWithoutStrides) {
  const std::vector<std::pair<Integers, Integers>> cases{{{}, {}},
                                                         {{2, 3, 4}, {12, 4, 1}},
                                                         {{2, 0, 4}, {4, 4, 1}},
                                                         {Integers(64, 1), Integers(64, 1)}};
  for (const auto& [shape, strides] : cases) {
    aclTensor* tensor = create_tensor(shape);
    EXPECT_EQ(dims(aclGetViewShape, tensor), shape);
    EXPECT_EQ(dims(aclGetViewStrides, tensor), strides);
    EXPECT_OK(aclDestroyTensor(tensor));
  }
}

TEST(Tensors, CanBeDescribedAnewUnlessThatIsRefused) {
  aclTensor* tensor = create_tensor({2, 3});
  const auto describe = [&](int64_t size) {
    return aclInitTensor(tensor, &size, 1, ACL_INT4, nullptr, 0, ACL_FORMAT_ND, nullptr, 0,
                         nullptr);
  };
  EXPECT_REFUSED(describe(-1), ACLNN_ERR_PARAM_INVALID, "negative");
  EXPECT_EQ(dims(aclGetViewShape, tensor), (Integers{2, 3}));
  EXPECT_OK(describe(5));
  EXPECT_EQ(dims(aclGetViewShape, tensor), Integers{5});
  EXPECT_EQ(property(aclGetDataType, tensor), ACL_INT4);
  EXPECT_OK(aclDestroyTensor(tensor));
}

TEST(Tensors, MayReachTheLimitAndHaveAnyStrideThatIsNeverTaken) {
  for (aclTensor* tensor : {create_tensor({kMaxSpan / 4}), create_tensor({1, 2}, {INT64_MIN, 1}),
                            create_tensor({0, 2}, {INT64_MAX, INT64_MAX}, INT64_MAX)}) {
    EXPECT_NE(tensor, nullptr);
    EXPECT_OK(aclDestroyTensor(tensor));
  }
}

TEST(Tensors, ThatMakeNoSenseOrOverflowAreNotCreated) {
  EXPECT_NOT_CREATED(
      aclCreateTensor(nullptr, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
      "viewDims is null");
  EXPECT_NOT_CREATED(create_tensor(Integers(65, 1)), "65 dimensions");
  EXPECT_NOT_CREATED(create_tensor({2, -3}), "negative");
  EXPECT_NOT_CREATED(create_tensor({2}, {}, 0, ACL_DT_UNDEFINED), "dataType is -1");
  EXPECT_NOT_CREATED(create_tensor({2}, {}, 0, unlisted<aclDataType>(5)), "dataType is 5");
  EXPECT_NOT_CREATED(create_tensor({kMaxSpan / 4 + 1}), "overflow");
  EXPECT_NOT_CREATED(create_tensor({int64_t{1} << 32, int64_t{1} << 32}, {0, 0}), "overflow");
  for (const int64_t huge : {kMaxSpan, int64_t{1} << 62, INT64_MAX, INT64_MIN}) {
    EXPECT_NOT_CREATED(create_tensor({5}, {huge}), "overflow");
    EXPECT_NOT_CREATED(create_tensor({2, 2}, {huge, huge}), "overflow");
    EXPECT_NOT_CREATED(create_tensor({1}, {1}, huge), "overflow");
  }
}

TEST(Scalars, NeedAValueOfAnElementType) {
  int64_t value = 0;
  EXPECT_NOT_CREATED(aclCreateScalar(nullptr, ACL_FLOAT), "value is null");
  EXPECT_NOT_CREATED(aclCreateScalar(&value, ACL_STRING), "dataType is string");
  EXPECT_NOT_CREATED(aclCreateScalar(&value, unlisted<aclDataType>(99)), "dataType is 99");
}

template <class Handle, class T>
void expect_sequence_rules(Handle* (*create)(const T*, uint64_t),
                           aclnnStatus (*size)(const Handle*, uint64_t*),
                           aclnnStatus (*destroy)(const Handle*)) {
  const T values[3] = {};
  for (const uint64_t length : {0, 3}) {
    Handle* sequence = create(length > 0 ? values : nullptr, length);
    EXPECT_EQ(property(size, sequence), length);
    EXPECT_REFUSED(size(sequence, nullptr), ACLNN_ERR_PARAM_NULLPTR, "size is null");
    EXPECT_OK(destroy(sequence));
    EXPECT_REFUSED(destroy(sequence), ACLNN_ERR_PARAM_INVALID, "destroyed");
  }
  EXPECT_OK(destroy(nullptr));
  EXPECT_NOT_CREATED(create(nullptr, 1), "value is null");
  EXPECT_NOT_CREATED(create(values, kTooLong), "limit");
  EXPECT_NOT_CREATED(create(values, UINT64_MAX), "limit");
}

TEST(ArraysAndLists, KnowTheirSizeAndRefuseBadOnes) {
  expect_sequence_rules(aclCreateIntArray, aclGetIntArraySize, aclDestroyIntArray);
  expect_sequence_rules(aclCreateFloatArray, aclGetFloatArraySize, aclDestroyFloatArray);
  expect_sequence_rules(aclCreateBoolArray, aclGetBoolArraySize, aclDestroyBoolArray);
  expect_sequence_rules(aclCreateTensorList, aclGetTensorListSize, aclDestroyTensorList);
  expect_sequence_rules(aclCreateScalarList, aclGetScalarListSize, aclDestroyScalarList);
}

template <class List, class Member>
void expect_ownership(List* (*create)(const Member* const*, uint64_t),
                      aclnnStatus (*destroy_list)(const List*),
                      aclnnStatus (*destroy)(const Member*), Member* kept, Member* gone) {
  const Member* members[] = {kept, gone, kept};
  List* list = create(members, 3);
  EXPECT_OK(destroy(gone));
  EXPECT_NOT_CREATED(create(members, 3), "value[1]");
  EXPECT_OK(destroy_list(list));
  EXPECT_REFUSED(destroy(kept), ACLNN_ERR_PARAM_INVALID, "with its list");
  EXPECT_OK(destroy(nullptr));
}

TEST(Lists, OwnTheirMembersEvenIfRepeatedOrGone) {
  expect_ownership(aclCreateTensorList, aclDestroyTensorList, aclDestroyTensor, create_tensor({1}),
                   create_tensor({1}));
  expect_ownership(aclCreateScalarList, aclDestroyScalarList, aclDestroyScalar, create_scalar(),
                   create_scalar());
}

}  // namespace
}  // namespace foothill::test
