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
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(foothill_cuda_emulated PRIVATE -O1 -g1 ${sanitizers})
target_link_options(foothill_cuda_emulated PRIVATE ${sanitizers})

install(TARGETS foothill_cuda_emulated LIBRARY DESTINATION lib64
        COMPONENT emulation EXCLUDE_FROM_ALL)
