#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace foothill {

// While it lives, this thread rounds to nearest, keeps subnormals and traps on nothing, whatever
// the program has chosen. The program's mode and exception flags come back afterwards.
class StandardFloatMode {
 public:
  StandardFloatMode() : saved_(read()) {
    if ((saved_ & ~kFlags) != kStandard) write(kStandard);
  }
  ~StandardFloatMode() {
    if (read() != saved_) write(saved_);
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kStandard = 0x1F80;
  static constexpr uint64_t kFlags = 0x3F;
  static uint64_t read() { return _mm_getcsr(); }
  static void write(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kStandard = 0;
  static constexpr uint64_t kFlags = 0;  // They live in another register.
  static uint64_t read() {
    uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
#error "Foothill supports x86-64 and aarch64"
#endif

  uint64_t saved_;
};

}  // namespace foothill
