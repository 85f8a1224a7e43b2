# A project of its own, since it needs an installed Foothill and the libtorch of a Python environment.
cmake_minimum_required(VERSION 3.22)
project(FoothillCalls LANGUAGES CXX)

include(../../cmake/Compiler.cmake)
find_package(Foothill REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)

execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import os, sys, torch; print(os.path.dirname(torch.__file__), sys.prefix, sep=';', end='')"
  OUTPUT_VARIABLE torch_roots COMMAND_ERROR_IS_FATAL ANY)
find_path(TORCH_INCLUDE_DIR ATen/core/Tensor.h PATHS ${torch_roots} PATH_SUFFIXES include
          NO_DEFAULT_PATH NO_CACHE REQUIRED)
foreach(library torch_cpu c10)
  find_library(${library}_path ${library} PATHS ${torch_roots} PATH_SUFFIXES lib
               NO_DEFAULT_PATH NO_CACHE REQUIRED)
endforeach()

add_executable(calls calls.cpp libtorch_calls.cpp)
target_include_directories(calls SYSTEM PRIVATE "${TORCH_INCLUDE_DIR}")
target_link_libraries(calls PRIVATE Foothill::opapi "${torch_cpu_path}" "${c10_path}")
# An environment brings libraries of its own, which libtorch must find through this path too.
list(TRANSFORM torch_roots APPEND /lib)
set_target_properties(calls PROPERTIES BUILD_RPATH "${torch_roots}")
target_link_options(calls PRIVATE "LINKER:--allow-shlib-undefined" "LINKER:--disable-new-dtags")
