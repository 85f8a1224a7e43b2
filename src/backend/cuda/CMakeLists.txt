# The CUDA plug-in. The other libraries never link CUDA.

# Looking for nvcc leaves variables in the cache, which a parent project has to ask for.
set(default OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(default AUTO)
endif()
set(FOOTHILL_CUDA ${default} CACHE STRING
    "Build the CUDA plug-in: ON, OFF, or AUTO for where nvcc is")

foothill_layer(cuda_headers FOLDER backend/cuda USES foothill_queue foothill_cuda_support)

# foothill_cuda_plugin(<target> <source>...), with the exports.map of the caller's folder.
function(foothill_cuda_plugin target)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE foothill_cuda_headers ascendcl Threads::Threads
                                          ${CMAKE_DL_LIBS})
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  # defs: a missing symbol would otherwise show only on a machine with a GPU.
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${exports}" "LINKER:-z,nodelete" "LINKER:-z,defs")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME foothill_cuda
    LINKER_LANGUAGE CXX
    CXX_VISIBILITY_PRESET hidden
    LINK_DEPENDS "${exports}"
    INSTALL_RPATH "$ORIGIN"
    INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

if(NOT FOOTHILL_CUDA)
  return()
endif()

# An nvcc that is too old, or that refuses the host's compiler, must not break the rest of the build.
find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT CUDAToolkit_FOUND OR NOT CMAKE_CUDA_COMPILER)
  set(lack "no working nvcc 12 or later is on the PATH")
elseif(NOT TARGET CUDA::cublas)
  set(lack "the CUDA toolkit lacks cuBLAS")
endif()
if(DEFINED lack)
  if(NOT FOOTHILL_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "FOOTHILL_CUDA is on, but ${lack}")
  endif()
  message(STATUS "There is no CUDA plug-in, since ${lack}")
  return()
endif()

# Other GPUs from Turing on get their code from the driver, when a kernel first runs.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real CACHE STRING "GPUs to compile for")
endif()
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
enable_language(CUDA)

# CMake before 3.25.2 does not know how to ask nvcc for it.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)

# The project's options are not nvcc's.
get_directory_property(host_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

file(GLOB sources CONFIGURE_DEPENDS *.cpp kernels/*.cu)
foothill_cuda_plugin(foothill_cuda ${sources})
add_dependencies(foothill_product foothill_cuda)
# Local memory would slow a kernel, and nobody would notice without a GPU. But CUDA's sine, cosine
# and tangent reduce a huge angle there, and grid sampling keeps a point's taps there.
set(frameless_kernels ${sources})
list(FILTER frameless_kernels INCLUDE REGEX "\\.cu$")
list(FILTER frameless_kernels EXCLUDE REGEX "/(any_formula|grid_sample)\\.cu$")
set_source_files_properties(${frameless_kernels} PROPERTIES
  COMPILE_OPTIONS -Xptxas=--warn-on-local-memory-usage)
set(kernel_options
  --expt-relaxed-constexpr
  # As on the CPU, a multiply and an add fuse only on purpose.
  --fmad=false
  -Xptxas=--warn-on-spills
  $<$<BOOL:${FOOTHILL_WERROR}>:-Xcudafe=--promote_warnings>
  -Xfatbin=-compress-all -Xcompiler=-fvisibility=hidden,-fno-strict-aliasing)
target_compile_options(foothill_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_options}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${kernel_options}>")
target_link_libraries(foothill_cuda PRIVATE CUDA::cudart_static)
# cuBLAS is loaded when it is first needed.
target_include_directories(foothill_cuda SYSTEM PRIVATE
  $<TARGET_PROPERTY:CUDA::cublas,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(foothill_cuda PROPERTIES
  CUDA_RUNTIME_LIBRARY None LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib64")
