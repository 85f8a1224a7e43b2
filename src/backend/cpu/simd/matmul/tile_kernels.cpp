// The tiles of the general product. BLIS's micro-kernels are called without the rest of BLIS, which
// has locks that a fork can leave held, aborts when memory runs out, and falls back to slow code on
// a CPU that is newer than itself.
#include <blis.h>

#include "backend/cpu/simd/matmul/parts.h"
#include "backend/cpu/simd/target.h"

namespace foothill::cpu::FOOTHILL_TARGET {

namespace {

template <class T>
constexpr T kOne{1};
template <>
[[maybe_unused]] constexpr scomplex kOne<scomplex>{1, 0};
template <>
[[maybe_unused]] constexpr dcomplex kOne<dcomplex>{1, 0};

// A kernel that likes to write columns is given the transposed product.
template <class T, auto Kernel, bool Transposed = false>
void multiply_with_blis(const Block& out, BlockShape shape, const void* a, const void* b, int64_t k,
                        bool accumulate) {
  T alpha = kOne<T>;
  T beta = accumulate ? kOne<T> : T{};
  T* left = static_cast<T*>(const_cast<void*>(Transposed ? b : a));
  T* right = static_cast<T*>(const_cast<void*>(Transposed ? a : b));
  T* sums = reinterpret_cast<T*>(out.data);
  auxinfo_t hints{};
  bli_auxinfo_set_next_ab(left, right, &hints);
  if constexpr (Transposed) {
    Kernel(shape.columns, shape.rows, k, &alpha, left, right, &beta, sums, 1, out.row_stride,
           &hints, nullptr);
  } else {
    Kernel(shape.rows, shape.columns, k, &alpha, left, right, &beta, sums, out.row_stride, 1,
           &hints, nullptr);
  }
}

template <class T>
T plus(T a, T b) {
  if constexpr (ComplexNumber<T>) {
    return {a.real + b.real, a.imag + b.imag};
  } else {
    return a + b;
  }
}

template <class T>
T times(T a, T b) {
  if constexpr (ComplexNumber<T>) {
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  } else {
    return a * b;
  }
}

// For what BLIS has no kernel for.
template <class T>
struct PlainTile {
  static constexpr int64_t kRows = 4;
  static constexpr int64_t kColumns = 32 / sizeof(T);

  static void multiply(const Block& out, BlockShape shape, const void* a, const void* b, int64_t k,
                       bool accumulate) {
    std::array<std::array<T, kColumns>, kRows> sums{};
    const T* left = static_cast<const T*>(a);
    const T* right = static_cast<const T*>(b);
    for (; k > 0; --k, left += kRows, right += kColumns) {
      for (int64_t row = 0; row < kRows; ++row) {
#pragma omp simd
        for (int64_t column = 0; column < kColumns; ++column) {
          sums[row][column] = plus(sums[row][column], times(left[row], right[column]));
        }
      }
    }
    for (int64_t row = 0; row < shape.rows; ++row) {
      T* to = reinterpret_cast<T*>(out.data) + row * out.row_stride;
      for (int64_t column = 0; column < shape.columns; ++column) {
        to[column] = accumulate ? plus(to[column], sums[row][column]) : sums[row][column];
      }
    }
  }

  static constexpr TileKernel kKernel{kRows, kColumns, multiply};
};

void add_tile_kernels(MatmulKernels& kernels) {
  TileKernel& f32 = kernels.tile[ordinal(DType::kF32)];
  TileKernel& f64 = kernels.tile[ordinal(DType::kF64)];
  TileKernel& c64 = kernels.tile[ordinal(DType::kC64)];
  TileKernel& c128 = kernels.tile[ordinal(DType::kC128)];
#if defined(__AVX512F__) && defined(BLIS_KERNELS_SKX)
  f32 = {12, 32, multiply_with_blis<float, bli_sgemm_skx_asm_32x12_l2, true>};
  f64 = {14, 16, multiply_with_blis<double, bli_dgemm_skx_asm_16x14, true>};
#elif defined(__AVX2__) && defined(BLIS_KERNELS_HASWELL)
  f32 = {6, 16, multiply_with_blis<float, bli_sgemm_haswell_asm_6x16>};
  f64 = {6, 8, multiply_with_blis<double, bli_dgemm_haswell_asm_6x8>};
#elif defined(__aarch64__) && defined(BLIS_KERNELS_ARMV8A)
  f32 = {12, 8, multiply_with_blis<float, bli_sgemm_armv8a_asm_8x12, true>};
  f64 = {8, 6, multiply_with_blis<double, bli_dgemm_armv8a_asm_6x8, true>};
#else
  f32 = PlainTile<float>::kKernel;
  f64 = PlainTile<double>::kKernel;
#endif
#if defined(__AVX2__) && defined(BLIS_KERNELS_HASWELL)
  c64 = {3, 8, multiply_with_blis<scomplex, bli_cgemm_haswell_asm_3x8>};
  c128 = {3, 4, multiply_with_blis<dcomplex, bli_zgemm_haswell_asm_3x4>};
#else
  c64 = PlainTile<Complex<float> >::kKernel;
  c128 = PlainTile<Complex<double> >::kKernel;
#endif
  kernels.tile[ordinal(DType::kI64)] = PlainTile<uint64_t>::kKernel;  // It wraps.
}

}  // namespace

void add_matmul_kernels(Kernels& kernels) {
  static MatmulKernels table;
  add_tile_kernels(table);
  add_float_kernels(table);
  add_byte_kernels(table);
  add_integer_kernels(table);
  kernels.matmul = &table;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
