// What the runtime knows of an address: its attributes, registration, and batches of copies.
#include <array>

#include "api/client.h"

namespace foothill::test {
namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

using Pointers = ClientTest;

aclrtMemLocationType location_of(const void* pointer) {
  aclrtPtrAttributes attributes{};
  EXPECT_OK(aclrtPointerGetAttributes(pointer, &attributes));
  return attributes.location.type;
}

TEST_F(Pointers, SayWhereTheyLie) {
  void* cached = nullptr;
  void* pinned = nullptr;
  EXPECT_OK(aclrtMallocCached(&cached, 64, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_OK(aclrtMallocHost(&pinned, 64));
  EXPECT_EQ(location_of(static_cast<char*>(cached) + 63), ACL_MEM_LOCATION_TYPE_DEVICE);
  EXPECT_EQ(location_of(pinned), ACL_MEM_LOCATION_TYPE_HOST);
  EXPECT_EQ(location_of(&pinned), ACL_MEM_LOCATION_TYPE_UNREGISTERED);
  EXPECT_OK(aclrtMemFlush(cached, 64));
  EXPECT_REFUSED(aclrtMemInvalidate(cached, 65), kInvalid, "allocation of 64 bytes");
  EXPECT_REFUSED(aclrtMemFlush(static_cast<void*>(&pinned), 8), kInvalid, "aclrtMallocCached");
  EXPECT_OK(aclrtFree(cached));
  EXPECT_OK(aclrtFreeHost(pinned));
  EXPECT_EQ(location_of(cached), ACL_MEM_LOCATION_TYPE_UNREGISTERED);
}

TEST_F(Pointers, RegisteredMemoryServesOperatorsAndIsCopiedInStreamOrder) {
  Floats host{2, 4};
  void* mapped = nullptr;
  EXPECT_OK(aclrtHostRegister(host.data(), 8, ACL_HOST_REGISTER_MAPPED, &mapped));
  EXPECT_EQ(location_of(&host[1]), ACL_MEM_LOCATION_TYPE_HOST);
  EXPECT_REFUSED(aclrtHostRegisterV2(&host[1], 4, ACL_HOST_REG_PINNED), kInvalid, "overlaps");
  float* copy = upload(Floats(2));
  {
    const Gate gate(stream());
    queue_reciprocal(stream(), static_cast<float*>(mapped), static_cast<float*>(mapped), 2);
    EXPECT_OK(aclrtMemcpyAsync(copy, 8, host.data(), 8, ACL_MEMCPY_HOST_TO_DEVICE, stream()));
  }
  EXPECT_OK(aclrtHostUnregister(host.data()));
  EXPECT_EQ(host, (Floats{0.5, 0.25}));
  EXPECT_EQ(download(copy, 2), host);
  EXPECT_REFUSED(aclrtHostUnregister(host.data()), kInvalid, "not registered");
  EXPECT_REFUSED(aclrtHostRegisterV2(copy, 4, 0), kInvalid, "device memory");
}

TEST_F(Pointers, ABatchOfCopiesIsMadeWhollyOrNotAtAll) {
  Floats host{1, 2, 3};
  float* device = upload(Floats(3));
  std::array<void*, 2> targets{device + 2, device};
  std::array<void*, 2> sources{host.data(), &host[1]};
  std::array<size_t, 2> sizes{4, 8};
  std::array<size_t, 2> rooms{4, 4};
  size_t failed = 9;
  EXPECT_REFUSED(aclrtMemcpyBatch(targets.data(), rooms.data(), sources.data(), sizes.data(), 2,
                                  nullptr, nullptr, 0, &failed),
                 kInvalid, "more than destMax");
  EXPECT_EQ(failed, 1U);
  EXPECT_EQ(download(device, 3), Floats(3));
  EXPECT_OK(aclrtMemcpyBatchAsync(targets.data(), sizes.data(), sources.data(), sizes.data(), 2,
                                  nullptr, nullptr, 0, &failed, stream()));
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(failed, SIZE_MAX);
  EXPECT_EQ(download(device, 3), (Floats{2, 3, 1}));
}

}  // namespace
}  // namespace foothill::test
