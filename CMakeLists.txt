cmake_minimum_required(VERSION 3.22)
project(Foothill VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "The AscendCL runtime and aclnn operators for ordinary hardware")

option(FOOTHILL_CORE_OPERATORS_ONLY "For quick test builds: only the documented operators" OFF)
option(FOOTHILL_BUILD_TESTS "Build the C++ tests" OFF)
option(FOOTHILL_BUILD_EXAMPLES "Build the example program" ${PROJECT_IS_TOP_LEVEL})
option(FOOTHILL_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Blis.cmake)
include(cmake/Layers.cmake)
include(cmake/SimdTargets.cmake)

find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
# Only Highway's headers are used, since the build itself compiles one copy for each instruction set.
find_path(FOOTHILL_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
include(cmake/Sleef.cmake)

# Depends on all that is installed.
add_custom_target(foothill_product)

add_subdirectory(src)
add_subdirectory(src/backend/cuda)
add_subdirectory(src/cli)
include(cmake/Install.cmake)

if(FOOTHILL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FOOTHILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/emulation)
  add_subdirectory(tests/reliability)
endif()
