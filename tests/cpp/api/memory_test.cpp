// Allocating and freeing.
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "api/client.h"

namespace foothill::test {
namespace {

using Memory = ClientTest;

constexpr size_t kMiB = size_t{1} << 20;
constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

void* device_block(size_t size) {
  void* block = nullptr;
  EXPECT_OK(aclrtMalloc(&block, size, ACL_MEM_MALLOC_NORMAL_ONLY));
  return block;
}

void* host_block(size_t size) {
  void* block = nullptr;
  EXPECT_OK(aclrtMallocHost(&block, size));
  return block;
}

struct Kind {
  void* (*allocate)(size_t);
  aclError (*release)(void*);
};
constexpr Kind kKinds[] = {{device_block, aclrtFree}, {host_block, aclrtFreeHost}};

struct Info {
  size_t free;
  size_t total;
};

Info memory_info(aclrtMemAttr attribute = ACL_HBM_MEM) {
  Info info{};
  EXPECT_OK(aclrtGetMemInfo(attribute, &info.free, &info.total));
  return info;
}

// The kernel's flags for the mapping that holds an address.
std::string mapping_flags(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  std::ifstream mappings("/proc/self/smaps");
  bool inside = false;
  for (std::string line; std::getline(mappings, line);) {
    if (inside && line.starts_with("VmFlags:")) return line;
    uintptr_t begin = 0;
    uintptr_t end = 0;
    char dash = 0;
    if (std::istringstream(line) >> std::hex >> begin >> dash >> end && dash == '-') {
      inside = begin <= address && address < end;
    }
  }
  return "";
}

TEST_F(Memory, IsAlignedAndUsableToItsLastByte) {
  for (const Kind& kind : kKinds) {
    for (const size_t size : {size_t{1}, size_t{513}, 2 * kMiB - 33, 2 * kMiB, 4 * kMiB + 1}) {
      auto* block = static_cast<uint8_t*>(kind.allocate(size));
      EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 512, 0U) << size;
      EXPECT_OK(aclrtMemset(block, size, 7, size));
      EXPECT_EQ(download(block + size - 1, 1), Bytes{7});
      EXPECT_REFUSED(aclrtMemset(block + size, 1, 7, 1), kInvalid, "allocation of");
      EXPECT_OK(kind.release(block));
    }
  }
}

TEST_F(Memory, WholePagesOfPinnedMemoryBeginAtAPage) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  for (const size_t pages : {1, 3, 1, 7}) {
    void* block = nullptr;
    EXPECT_OK(aclrtMallocHost(&block, pages * page));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % page, 0U);
    EXPECT_OK(aclrtFreeHost(block));
  }
}

TEST_F(Memory, TakesEveryPolicyAndNoOtherNumber) {
  for (const auto allocator : {aclrtMalloc, aclrtMallocAlign32}) {
    void* block = nullptr;
    for (const int policy : {-1, 8, 0x200}) {
      EXPECT_REFUSED(allocator(&block, 1, unlisted<aclrtMemMallocPolicy>(policy)), kInvalid,
                     "policy");
    }
    for (const int policy : {0, 1, 2, 3, 4, 5, 6, 7, 0x100, 0x1002}) {
      EXPECT_OK(allocator(&block, 1, static_cast<aclrtMemMallocPolicy>(policy)));
      EXPECT_OK(aclrtFree(block));
    }
  }
}

TEST_F(Memory, LargeBlocksAskForHugePages) {
  if (access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0) {
    GTEST_SKIP() << "this kernel has no transparent huge pages";
  }
  void* block = allocate(2 * kMiB);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % (2 * kMiB), 0U);
  EXPECT_NE(mapping_flags(block).find(" hg"), std::string::npos) << mapping_flags(block);
}

TEST_F(Memory, IsCountedForItsOwnDevice) {
  const Info before = memory_info();
  EXPECT_GT(before.free, 0U);
  EXPECT_LE(before.free, before.total);
  EXPECT_LE(before.total, static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  void* on_device = device_block(8 * kMiB);
  void* on_host = host_block(kMiB);
  Client peer(1);
  peer.allocate(kMiB);
  EXPECT_OK(aclrtSetDevice(0));
  EXPECT_EQ(memory_info(ACL_DDR_MEM).free, before.free - 8 * kMiB);
  EXPECT_OK(aclrtFree(on_device));
  EXPECT_OK(aclrtFreeHost(on_host));
  EXPECT_EQ(memory_info().free, before.free);
  Info info{};
  EXPECT_REFUSED(aclrtGetMemInfo(unlisted<aclrtMemAttr>(10), &info.free, &info.total), kInvalid,
                 "attr");
}

TEST_F(Memory, ImpossibleSizesAreRefused) {
  const Info before = memory_info();
  void* block = nullptr;
  for (const size_t size : {before.total + 1, size_t{1} << 63, SIZE_MAX - 31, SIZE_MAX}) {
    const std::string cause = std::to_string(size) + " bytes";
    EXPECT_REFUSED(aclrtMalloc(&block, size, ACL_MEM_MALLOC_HUGE_FIRST),
                   ACL_ERROR_RT_MEMORY_ALLOCATION, cause);
    EXPECT_REFUSED(aclrtMallocHost(&block, size), ACL_ERROR_RT_MEMORY_ALLOCATION, cause);
  }
  EXPECT_REFUSED(aclrtMalloc(&block, 0, ACL_MEM_MALLOC_HUGE_FIRST), kInvalid, "size is 0");
  EXPECT_REFUSED(aclrtMallocHost(&block, 0), kInvalid, "size is 0");
  EXPECT_EQ(block, nullptr);
  EXPECT_EQ(memory_info().free, before.free);
}

TEST_F(Memory, FreeWaitsForTheWorkOfEveryDevice) {
  constexpr size_t kSize = 4 * kMiB;
  uint8_t* copy = upload(Bytes{0});
  for (const Kind& kind : kKinds) {
    auto* block = static_cast<uint8_t*>(kind.allocate(kSize));
    const Client peer(1);
    Gate gate(peer.stream());
    queue_fill(peer.stream(), block, 9, kSize);
    EXPECT_OK(aclrtMemcpyAsync(copy, 1, block, 1, ACL_MEMCPY_DEFAULT, peer.stream()));
    EXPECT_OK(aclrtSetDevice(0));
    gate.expect_to_hold([&] { EXPECT_OK(kind.release(block)); });
    EXPECT_EQ(download(copy, 1), Bytes{9});
  }
}

TEST_F(Memory, FreeLetsAQueuedHostFunctionUseTheBlock) {
  auto* block = static_cast<uint8_t*>(device_block(1));
  Bytes seen;
  Gate gate(stream());
  queue_fill(stream(), block, 9);
  queue_call(stream(), [&] { seen = download(block, 1); });
  gate.expect_to_hold([&] { EXPECT_OK(aclrtFree(block)); });
  EXPECT_EQ(seen, Bytes{9});
}

TEST_F(Memory, FreeLeavesAFaultToItsStream) {
  queue_fault(stream());
  EXPECT_OK(aclrtFree(device_block(1)));
  EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "index");
}

TEST_F(Memory, FreeTakesOnlyTheStartOfItsOwnKindOfBlock) {
  auto* on_device = static_cast<uint8_t*>(device_block(64));
  void* on_host = host_block(64);
  Bytes foreign(64);
  EXPECT_REFUSED(aclrtFree(on_device + 8), kInvalid, "8 bytes into");
  EXPECT_REFUSED(aclrtFree(on_host), kInvalid, "aclrtFreeHost");
  EXPECT_REFUSED(aclrtFreeHost(on_device), kInvalid, "device memory");
  for (const Kind& kind : kKinds) {
    EXPECT_REFUSED(kind.release(nullptr), kInvalid, "null");
    EXPECT_REFUSED(kind.release(foreign.data()), kInvalid, "not allocated");
    EXPECT_REFUSED(kind.release(stream()), kInvalid, "not allocated");
  }
  EXPECT_OK(aclrtFree(on_device));
  EXPECT_OK(aclrtFreeHost(on_host));
}

TEST_F(Memory, TheLast256FreedBlocksAreRecognised) {
  for (const Kind& kind : kKinds) {
    for (const size_t size : {size_t{64}, 4 * kMiB}) {
      void* freed = kind.allocate(size);
      EXPECT_OK(kind.release(freed));
      for (int i = 1; i < 256; ++i) EXPECT_OK(kind.release(kind.allocate(size)));
      uint8_t byte = 0;
      EXPECT_REFUSED(kind.release(freed), kInvalid, "already freed");
      EXPECT_REFUSED(aclrtMemset(freed, 1, 0, 1), kInvalid, "freed");
      EXPECT_REFUSED(aclrtMemcpy(&byte, 1, freed, 1, ACL_MEMCPY_DEFAULT), kInvalid, "freed");
    }
  }
}

}  // namespace
}  // namespace foothill::test
