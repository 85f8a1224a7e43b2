// Copying and setting memory.
#include <algorithm>

#include "api/client.h"

namespace foothill::test {
namespace {

constexpr aclrtMemcpyKind kAnyWay = ACL_MEMCPY_DEFAULT;
constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

// Its period is a prime, so that no shift by a pitch or a power of two goes unseen.
Bytes pattern(size_t size) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = i % 251;
  return bytes;
}

struct Rows {
  size_t offset;
  size_t pitch;
};

// A copy within one buffer.
struct Move {
  Rows to;
  Rows from;
  size_t width;
  size_t height;

  size_t room() const {
    return std::max(to.offset + height * to.pitch, from.offset + height * from.pitch) + 8;
  }
  Bytes result() const {
    const Bytes before = pattern(room());
    Bytes after = before;
    for (size_t row = 0; row < height; ++row) {
      std::copy_n(&before[from.offset + row * from.pitch], width,
                  &after[to.offset + row * to.pitch]);
    }
    return after;
  }
};

class Copies : public ClientTest {
 protected:
  void expect_moved(const Move& move, const std::function<aclError(void*, const void*)>& copy) {
    uint8_t* data = upload(pattern(move.room()));
    EXPECT_OK(copy(data + move.to.offset, data + move.from.offset));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_EQ(download(data, move.room()), move.result())
        << move.height << " rows of " << move.width << " from " << move.from.offset << " to "
        << move.to.offset;
  }
};

TEST_F(Copies, MoveExactlyTheirBytesEvenIfTheyOverlap) {
  for (const size_t size : {1, 63, 65'537, 600'001}) {
    for (const auto& [to, from] :
         {std::pair<size_t, size_t>{size + 5, 1}, {3, 1}, {1, 3}, {1, 1}, {size, 1}}) {
      const Move move{{to, size}, {from, size}, size, 1};
      expect_moved(move, [&](void* dst, const void* src) {
        return aclrtMemcpy(dst, size, src, size, kAnyWay);
      });
      expect_moved(move, [&](void* dst, const void* src) {
        return aclrtMemcpyAsync(dst, size + 1, src, size, kAnyWay, stream());
      });
    }
  }
}

TEST_F(Copies, InTwoDimensionsKeepTheGapsEvenIfTheyOverlap) {
  for (const Move& move : std::vector<Move>{{{100, 7}, {1, 5}, 3, 4},
                                            {{100, 3}, {1, 3}, 3, 4},
                                            {{9000, 2}, {0, 3}, 1, 2000},
                                            {{5, 10}, {0, 10}, 5, 40},
                                            {{0, 9}, {0, 4}, 4, 40},
                                            {{0, 4}, {2, 9}, 4, 40},
                                            {{800'000, 1031}, {3, 1024}, 1021, 700},
                                            {{1500, 1024}, {0, 1024}, 1000, 700}}) {
    expect_moved(move, [&](void* dst, const void* src) {
      return aclrtMemcpy2d(dst, move.to.pitch, src, move.from.pitch, move.width, move.height,
                           kAnyWay);
    });
    expect_moved(move, [&](void* dst, const void* src) {
      return aclrtMemcpy2dAsync(dst, move.to.pitch, src, move.from.pitch, move.width, move.height,
                                kAnyWay, stream());
    });
  }
}

TEST_F(Copies, GoWhereTheAddressesSayWhateverTheKind) {
  uint8_t* byte = upload(Bytes{99});
  for (uint8_t kind = 0; kind <= ACL_MEMCPY_INTER_DEVICE_TO_DEVICE; ++kind) {
    EXPECT_OK(aclrtMemcpy(byte, 1, &kind, 1, static_cast<aclrtMemcpyKind>(kind)));
    EXPECT_EQ(download(byte, 1), Bytes{kind});
  }
}

TEST_F(Copies, ReadOrdinaryHostMemoryBeforeTheyReturn) {
  for (const size_t width : {3, 400'000}) {
    const Bytes original = pattern(3 * width);
    Bytes source = original;
    uint8_t* flat = upload(Bytes(width, 0));
    uint8_t* packed = upload(Bytes(2 * width, 0));
    Gate gate(stream());
    EXPECT_OK(aclrtMemcpyAsync(flat, width, source.data(), width, kAnyWay, stream()));
    EXPECT_OK(
        aclrtMemcpy2dAsync(packed, width, source.data(), 2 * width, width, 2, kAnyWay, stream()));
    source.assign(source.size(), 0xFF);
    EXPECT_EQ(download(flat, width), Bytes(width, 0));
    gate.open();
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_EQ(download(flat, width), download(original.data(), width));
    EXPECT_EQ(download(packed, width), download(original.data(), width));
    EXPECT_EQ(download(packed + width, width), download(&original[2 * width], width));
  }
}

TEST_F(Copies, ReadPinnedMemoryAndWriteHostMemoryInStreamOrder) {
  void* pinned = nullptr;
  EXPECT_OK(aclrtMallocHost(&pinned, 1));
  EXPECT_OK(aclrtMemset(pinned, 1, 1, 1));
  uint8_t result = 0;
  Gate gate(stream());
  EXPECT_OK(aclrtMemcpyAsync(&result, 1, pinned, 1, kAnyWay, stream()));
  EXPECT_OK(aclrtMemset(pinned, 1, 2, 1));
  EXPECT_EQ(result, 0);
  gate.open();
  EXPECT_OK(aclrtFreeHost(pinned));
  EXPECT_EQ(result, 2);
}

TEST_F(Copies, MemsetWritesTheLowByteToCountBytes) {
  for (const size_t count : {1, 100, 600'001}) {
    Bytes expected(2 * count + 3, 0);
    uint8_t* data = upload(expected);
    EXPECT_OK(aclrtMemset(data + 1, count + 1, 0x1234, count));
    EXPECT_OK(aclrtMemsetAsync(data + count + 2, count + 1, -1, count, stream()));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    std::fill_n(&expected[1], count, 0x34);
    std::fill_n(&expected[count + 2], count, 0xFF);
    EXPECT_EQ(download(data, expected.size()), expected);
  }
}

TEST_F(Copies, OfNothingNeedNoAddresses) {
  EXPECT_OK(aclrtMemcpy(nullptr, 0, nullptr, 0, kAnyWay));
  EXPECT_OK(aclrtMemcpyAsync(nullptr, 0, nullptr, 0, kAnyWay, stream()));
  EXPECT_OK(aclrtMemcpy2d(nullptr, 4, nullptr, 4, 4, 0, kAnyWay));
  EXPECT_OK(aclrtMemcpy2dAsync(nullptr, 4, nullptr, 4, 0, 4, kAnyWay, stream()));
  EXPECT_OK(aclrtMemset(nullptr, 0, 0, 0));
  EXPECT_OK(aclrtMemsetAsync(nullptr, 0, 0, 0, stream()));
}

TEST_F(Copies, ThatAreRefusedChangeNothing) {
  uint8_t* dst = upload(Bytes(16, 0));
  uint8_t* src = upload(pattern(16));
  Bytes host(64, 0);
  using Copy = std::function<aclError(void*, size_t, const void*, size_t, aclrtMemcpyKind)>;
  const Copy later = [&](auto... arguments) { return aclrtMemcpyAsync(arguments..., stream()); };
  for (const Copy& copy : {Copy(aclrtMemcpy), later}) {
    EXPECT_REFUSED(copy(nullptr, 1, src, 1, kAnyWay), kInvalid, "dst is null");
    EXPECT_REFUSED(copy(dst, 1, nullptr, 1, kAnyWay), kInvalid, "src is null");
    EXPECT_REFUSED(copy(dst, 8, src, 9, kAnyWay), kInvalid, "destMax");
    EXPECT_REFUSED(copy(dst + 1, 64, src, 16, kAnyWay), kInvalid, "dst spans bytes [1, 17)");
    EXPECT_REFUSED(copy(host.data(), 64, src, 17, kAnyWay), kInvalid, "src spans bytes [0, 17)");
    EXPECT_REFUSED(copy(host.data(), SIZE_MAX, src, SIZE_MAX, kAnyWay), kInvalid, "limit");
    EXPECT_REFUSED(copy(dst, 8, src, 8, unlisted<aclrtMemcpyKind>(8)), kInvalid, "kind is 8");
  }
  using Copy2d = std::function<aclError(size_t, size_t, size_t, size_t)>;
  const Copy2d now_2d = [&](size_t dpitch, auto... rest) {
    return aclrtMemcpy2d(dst, dpitch, src, rest..., kAnyWay);
  };
  const Copy2d later_2d = [&](size_t dpitch, auto... rest) {
    return aclrtMemcpy2dAsync(dst, dpitch, src, rest..., kAnyWay, stream());
  };
  for (const Copy2d& copy : {now_2d, later_2d}) {
    EXPECT_REFUSED(copy(3, 4, 4, 2), kInvalid, "dpitch");
    EXPECT_REFUSED(copy(4, 3, 4, 2), kInvalid, "spitch");
    EXPECT_REFUSED(copy(13, 4, 4, 2), kInvalid, "dst spans bytes [0, 17)");
    EXPECT_REFUSED(copy(4, 13, 4, 2), kInvalid, "src spans bytes [0, 17)");
    // These two wrap around to a span that would fit.
    EXPECT_REFUSED(copy(size_t{1} << 63, 4, 4, 3), kInvalid, "limit");
    EXPECT_REFUSED(copy(4, SIZE_MAX, 4, 2), kInvalid, "limit");
  }
  using Set = std::function<aclError(void*, size_t, int32_t, size_t)>;
  const Set set_later = [&](auto... arguments) { return aclrtMemsetAsync(arguments..., stream()); };
  for (const Set& set : {Set(aclrtMemset), set_later}) {
    EXPECT_REFUSED(set(nullptr, 1, 1, 1), kInvalid, "devPtr is null");
    EXPECT_REFUSED(set(dst, 8, 1, 9), kInvalid, "maxCount");
    EXPECT_REFUSED(set(dst, 64, 1, 17), kInvalid, "allocation of 16 bytes");
    EXPECT_REFUSED(set(host.data(), SIZE_MAX, 1, SIZE_MAX), kInvalid, "limit");
  }
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(download(dst, 16), Bytes(16, 0));
  EXPECT_EQ(host, Bytes(64, 0));
}

}  // namespace
}  // namespace foothill::test
