find_package(GTest 1.11 REQUIRED)
include(GoogleTest)

# Assertions take far longer to optimise than to run.
add_compile_options(-O1)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(foothill_test_support OBJECT ${support_sources})
target_include_directories(foothill_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(foothill_test_support PUBLIC GTest::gtest Threads::Threads)

# Builds <folder>_tests from the folder's sources.
function(foothill_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE foothill_test_support)
  foothill_precompile(${folder}_tests <gtest/gtest.h>)
  # A deadlock shows as a timeout.
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 120)
endfunction()

foothill_tests(api)
target_link_libraries(api_tests PRIVATE Foothill::opapi)
set_source_files_properties(api/ggml_habits_test.cpp api/legacy_test.cpp PROPERTIES
                            HEADER_FILE_ONLY ${FOOTHILL_CORE_OPERATORS_ONLY})

foothill_tests(check)
target_sources(check_tests PRIVATE api/client.cpp)
# The tests expect line numbers only if the library can give them.
target_link_libraries(check_tests PRIVATE
  Foothill::opapi foothill_backtrace nlohmann_json::nlohmann_json GTest::gtest_main)
foothill_own_options(-g1 check/report_test.cpp)

foothill_tests(internal)
# As libraries, these come after the tests' own objects and keep their order: see SimdTargets.cmake.
foothill_objects(layer_objects ${foothill_cpu_layers} python check)
target_link_libraries(internal_tests PRIVATE ${layer_objects} foothill_backtrace fmt::fmt GTest::gtest_main
                      ${foothill_cpu_libraries})
target_include_directories(internal_tests PRIVATE
  "$<TARGET_PROPERTY:foothill_cpu,INTERFACE_INCLUDE_DIRECTORIES>"
  "${PROJECT_BINARY_DIR}/layers/python" "${PROJECT_BINARY_DIR}/layers/check")

if(TARGET foothill_gloo)
  foothill_tests(collective)
  target_sources(collective_tests PRIVATE api/client.cpp check/checked_run.cpp)
  target_link_libraries(collective_tests PRIVATE
    Foothill::hccl Foothill::opapi foothill_backtrace nlohmann_json::nlohmann_json GTest::gtest_main)
  # Clang would merge the two ranks' calls into one, which has no line.
  foothill_own_options("-g1;-O0" collective/checker_test.cpp)
endif()
