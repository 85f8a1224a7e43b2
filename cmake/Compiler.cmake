# How all of Foothill's own code is compiled.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

find_program(FOOTHILL_CCACHE ccache)
if(FOOTHILL_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${FOOTHILL_CCACHE}")
endif()

add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow
  $<$<BOOL:${FOOTHILL_WERROR}>:-Werror>
  # It would blame libstdc++ 12's own code.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
  # Outside the kernels, loops run over a few dimensions, and unrolling them only costs time.
  $<$<CONFIG:Release>:-O2>
  # Results must not depend on whether the instruction set can fuse a multiply and an add.
  -ffp-contract=off
  # Nothing reads errno or the exception flags, and without them square roots and selects vectorise.
  -fno-math-errno -fno-trapping-math
  # A tensor's bytes are moved as integers and computed as floats.
  -fno-strict-aliasing
  # Lets a loop ask to be vectorised. It brings in no OpenMP runtime.
  -fopenmp-simd
  # For some types that cannot be done.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>
  -fno-plt -fno-semantic-interposition)

set(FOOTHILL_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=, such as thread")
if(FOOTHILL_SANITIZERS)
  set(foothill_sanitizer_flags
      -fsanitize=${FOOTHILL_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${foothill_sanitizer_flags}>")
  add_link_options("$<$<LINK_LANGUAGE:CXX>:${foothill_sanitizer_flags}>")
endif()
