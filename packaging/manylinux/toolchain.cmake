# make-toolchain copies this file into the toolchain's folder, and fills in the architecture.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR @ARCHITECTURE@)

set(tools "${CMAKE_CURRENT_LIST_DIR}/gcc/bin/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu")
set(CMAKE_C_COMPILER "${tools}-gcc")
set(CMAKE_CXX_COMPILER "${tools}-g++")
set(CUDAToolkit_ROOT "${CMAKE_CURRENT_LIST_DIR}/cuda/nvidia/cu13")
set(CMAKE_CUDA_COMPILER "${CUDAToolkit_ROOT}/bin/nvcc")
set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")

set(CMAKE_FIND_ROOT_PATH "${CMAKE_CURRENT_LIST_DIR}/libraries" "${CUDAToolkit_ROOT}"
    "${CMAKE_CURRENT_LIST_DIR}/gcc/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# What an archive brings must not stand in for the same symbols of another library in the process.
# And this linker looks for a library's own needs only in its sysroot, unless it is told more.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
      "-Wl,--exclude-libs,ALL,--as-needed,-rpath-link,${CMAKE_CURRENT_LIST_DIR}/libraries/lib")
endforeach()
# Before 2.34, glibc has its threads, dlopen and shared memory in libraries of their own.
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT "-pthread -ldl -lrt")

set(FOOTHILL_LICENCES "${CMAKE_CURRENT_LIST_DIR}/licenses")
