#include "backend/cpu/primitives/convolution/patches.h"

namespace foothill::cpu::patches {
namespace {

// Fills some lanes of a panel. Runs of `Run` lanes are neighbours in the source.
template <class T, int64_t Lanes, int64_t Run>
void pack_lanes(T* panel, int64_t width, const T* data, const int64_t* lanes, OffsetSpan depths) {
  std::array<int64_t, Lanes / Run> starts;
  for (int64_t i = 0; i < Lanes / Run; ++i) starts[i] = lanes[i * Run];
  for (const int64_t depth : depths) {
    const T* source = data + depth;
#pragma GCC unroll 16
    for (int64_t i = 0; i < Lanes / Run; ++i)
      std::memcpy(panel + i * Run, source + starts[i], Run * sizeof(T));
    panel += width;
  }
}

template <class T, int64_t Lanes>
void pack_quads(T* panel, int64_t width, const T* data, const int64_t* lanes, OffsetSpan depths) {
  bool are_neighbours = true;
  for (int64_t i = 0; i < Lanes; ++i) are_neighbours &= lanes[i] == lanes[i - i % 4] + i % 4;
  (are_neighbours ? pack_lanes<T, Lanes, 4> : pack_lanes<T, Lanes, 1>)(panel, width, data, lanes,
                                                                       depths);
}

template <class T>
void pack_panels(std::byte* panels, int64_t width, const std::byte* source, OffsetSpan lanes,
                 OffsetSpan depths) {
  const T* data = reinterpret_cast<const T*>(source);
  T* panel = reinterpret_cast<T*>(panels);
  SmallVector<int64_t, 32> own(width, 0);
  for (int64_t first = 0; first < std::ssize(lanes);
       first += width, panel += width * std::ssize(depths)) {
    for (int64_t i = 0; i < width; ++i) own[i] = lanes[std::min(first + i, std::ssize(lanes) - 1)];
    int64_t i = 0;
    for (; i + 16 <= width; i += 16) pack_quads<T, 16>(panel + i, width, data, &own[i], depths);
    for (; i + 8 <= width; i += 8) pack_quads<T, 8>(panel + i, width, data, &own[i], depths);
    for (; i + 6 <= width; i += 6) pack_lanes<T, 6, 1>(panel + i, width, data, &own[i], depths);
    for (; i < width; ++i) pack_lanes<T, 1, 1>(panel + i, width, data, &own[i], depths);
  }
}

}  // namespace

void pack(DType dtype, std::byte* panels, int64_t width, const std::byte* source, OffsetSpan lanes,
          OffsetSpan depths) {
  (dtype == DType::kF32 ? pack_panels<float> : pack_panels<double>)(panels, width, source, lanes,
                                                                    depths);
}

}  // namespace foothill::cpu::patches
