cmake_minimum_required(VERSION 3.22)
project(Foothill LANGUAGES CXX
        DESCRIPTION "The AscendCL runtime and aclnn operators for ordinary hardware")
# Given to project(), it would become the version of a parent project that has none.
set(PROJECT_VERSION 0.2.0)

option(FOOTHILL_CORE_OPERATORS_ONLY "For quick test builds: only the documented operators" OFF)
option(FOOTHILL_BUILD_TESTS "Build the C++ tests" OFF)
option(FOOTHILL_BUILD_EXAMPLES "Build the example program" ${PROJECT_IS_TOP_LEVEL})
option(FOOTHILL_INSTALL "Add Foothill's install rules" ${PROJECT_IS_TOP_LEVEL})
option(FOOTHILL_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Generate.cmake)
include(cmake/Layers.cmake)
include(cmake/Precompiled.cmake)
include(cmake/SimdTargets.cmake)

# Every library and program that this depends on is installed.
add_custom_target(foothill_product)

add_subdirectory(src)
add_subdirectory(src/backend/cuda)
add_subdirectory(src/collective)
add_subdirectory(src/cli)
include(cmake/LinkNames.cmake)
if(FOOTHILL_INSTALL)
  include(cmake/Install.cmake)
endif()
if(FOOTHILL_INSTALL AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
endif()

if(FOOTHILL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FOOTHILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/emulation)
  add_subdirectory(tests/reliability)
endif()
