# The instruction sets that the CPU kernels are compiled for. One is chosen at run time.

# Oldest first. Where several objects define the same inline function the linker keeps the first,
# so this order, after all other objects, keeps newer instructions out of older CPUs' code.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  set(foothill_known_simd_targets sse4 avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(foothill_known_simd_targets neon)
else()
  message(FATAL_ERROR "Foothill supports x86-64 and aarch64, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()

set(foothill_flags_sse4 -march=x86-64-v2)
set(foothill_flags_avx2 -march=x86-64-v3)
set(foothill_flags_avx512 -march=x86-64-v4 -mprefer-vector-width=512)
# Highway 1.0.3 inlines only into code that may use cryptography. No such instruction is emitted.
set(foothill_flags_neon -march=armv8-a+crypto)

set(FOOTHILL_SIMD_TARGETS "${foothill_known_simd_targets}" CACHE STRING
    "Instruction sets to compile kernels for, or native for this CPU's best; one builds faster")

if(FOOTHILL_SIMD_TARGETS STREQUAL "native")
  list(GET foothill_known_simd_targets 0 FOOTHILL_SIMD_TARGETS)
  file(STRINGS /proc/cpuinfo features REGEX "^flags" LIMIT_COUNT 1)
  # Of the features of x86-64-v3 and v4, these came last.
  if(features MATCHES " avx512bw" AND features MATCHES " avx512vl")
    set(FOOTHILL_SIMD_TARGETS avx512)
  elseif(features MATCHES " avx2" AND features MATCHES " bmi2" AND features MATCHES " fma")
    set(FOOTHILL_SIMD_TARGETS avx2)
  endif()
endif()

foreach(target IN LISTS FOOTHILL_SIMD_TARGETS)
  if(NOT target IN_LIST foothill_known_simd_targets)
    message(FATAL_ERROR
      "FOOTHILL_SIMD_TARGETS has ${target}; choose among ${foothill_known_simd_targets}")
  endif()
endforeach()

# Adds a layer for each instruction set to the layer `cpu`, and sets <variable> to their names.
function(foothill_simd_layers variable)
  set(layers)
  foreach(target IN LISTS foothill_known_simd_targets)
    if(NOT target IN_LIST FOOTHILL_SIMD_TARGETS)
      continue()
    endif()
    foothill_layer(${target} FOLDER backend/cpu SOURCES simd/*.cpp simd/*/*.cpp
                   USES foothill_plan)
    target_compile_options(foothill_${target} PRIVATE
      ${foothill_flags_${target}} $<$<NOT:$<CONFIG:Debug>>:-O3>)
    target_compile_definitions(foothill_${target} PRIVATE
      FOOTHILL_TARGET=${target} FOOTHILL_TARGET_NAME="${target}"
      HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES)
    target_include_directories(foothill_${target} SYSTEM PRIVATE
      "${FOOTHILL_HIGHWAY_INCLUDE_DIR}" "${FOOTHILL_SLEEF_INCLUDE_DIR}")
    target_compile_definitions(foothill_cpu PRIVATE FOOTHILL_HAS_${target})
    list(APPEND layers ${target})
  endforeach()
  # A formula's loop is a few instructions, and can take 1.7 times as long across two cache lines.
  foothill_own_options(-falign-loops=64 backend/cpu/simd/map_kernels.cpp)
  set(${variable} ${layers} PARENT_SCOPE)
endfunction()
