# The CUDA plug-in's own sources, compiled for the host against a stand-in for CUDA. This is a test
# harness and no device for users, so only its own install component has it.
find_package(Boost 1.69 REQUIRED COMPONENTS context)

set(plugin "${PROJECT_SOURCE_DIR}/src/backend/cuda")
file(GLOB kernels CONFIGURE_DEPENDS "${plugin}/kernels/*.cu")
file(GLOB sources CONFIGURE_DEPENDS "${plugin}/*.cpp" *.cpp)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)

foothill_cuda_plugin(foothill_cuda_emulated ${sources} ${kernels})
set_target_properties(foothill_cuda_emulated PROPERTIES EXCLUDE_FROM_ALL ON)
target_include_directories(foothill_cuda_emulated BEFORE PRIVATE include)
target_link_libraries(foothill_cuda_emulated PRIVATE Boost::context)
foothill_precompile(foothill_cuda_emulated <fmt/format.h>)

# A library of its own, since the plug-in loads it by name.
add_library(foothill_cublas_emulated MODULE EXCLUDE_FROM_ALL cublas/cublas.cpp)
set_target_properties(foothill_cublas_emulated PROPERTIES
  OUTPUT_NAME cublas SUFFIX .so.0 INSTALL_RPATH "$ORIGIN")
target_include_directories(foothill_cublas_emulated PRIVATE include .)
target_link_libraries(foothill_cublas_emulated PRIVATE foothill_cuda_headers ascendcl)
add_dependencies(foothill_cuda_emulated foothill_cublas_emulated)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
foreach(target foothill_cuda_emulated foothill_cublas_emulated)
  target_compile_options(${target} PRIVATE -O1 -g1 ${sanitizers})
  target_link_options(${target} PRIVATE ${sanitizers})
endforeach()

install(TARGETS foothill_cuda_emulated foothill_cublas_emulated
        LIBRARY DESTINATION lib64 COMPONENT emulation EXCLUDE_FROM_ALL)
