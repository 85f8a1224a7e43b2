#include "backend/cpu/kernels.h"

#include <vector>

#include "base/error.h"

namespace foothill::cpu {

// The build compiles simd/ once for each of these namespaces.
#ifdef __x86_64__
namespace avx512 {
Kernels make_kernels();
}
namespace avx2 {
Kernels make_kernels();
}
namespace sse4 {
Kernels make_kernels();
}
#else
namespace neon {
Kernels make_kernels();
}
#endif

namespace {

std::vector<Kernels> find_supported() {
  std::vector<Kernels> found;
#ifdef __x86_64__
  __builtin_cpu_init();  // A static constructor may get here before the compiler's own has run.
  [[maybe_unused]] const bool has_sse4 =
      __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
  // Every CPU with these also has F16C, which older compilers cannot ask about.
  [[maybe_unused]] const bool has_avx2 = __builtin_cpu_supports("avx2") &&
                                         __builtin_cpu_supports("fma") &&
                                         __builtin_cpu_supports("bmi2");
  [[maybe_unused]] const bool has_avx512 =
      has_avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
#endif
#ifdef FOOTHILL_HAS_avx512
  if (has_avx512) found.push_back(avx512::make_kernels());
#endif
#ifdef FOOTHILL_HAS_avx2
  if (has_avx2) found.push_back(avx2::make_kernels());
#endif
#ifdef FOOTHILL_HAS_sse4
  if (has_sse4) found.push_back(sse4::make_kernels());
#endif
#ifdef FOOTHILL_HAS_neon
  found.push_back(neon::make_kernels());
#endif
  return found;
}

}  // namespace

std::span<const Kernels> supported_kernels() {
  static const auto& supported = *new std::vector<Kernels>(find_supported());
  return supported;
}

const Kernels& choose_kernels(std::string_view target) {
  std::vector<const char*> names;
  for (const Kernels& kernels : supported_kernels()) {
    if (target.empty() || target == kernels.target) return kernels;
    names.push_back(kernels.target);
  }
  if (names.empty()) {
    fail(ACL_ERROR_RT_NO_DEVICE,
         "this CPU has none of the instruction sets that Foothill was built for; x86-64 needs at "
         "least SSE4.2 (in a virtual machine, pass the host's CPU model through)");
  }
  fail(ACL_ERROR_INVALID_PARAM, "FOOTHILL_SIMD is {}; on this CPU set it to {}, or unset it",
       quoted(target), alternatives(names));
}

}  // namespace foothill::cpu
