find_package(GTest 1.11 REQUIRED)
include(GoogleTest)

# Assertions take far longer to optimise than to run.
add_compile_options(-O0)

set(api_folder "${PROJECT_SOURCE_DIR}/tests/cpp/api")
add_library(foothill_test_client OBJECT "${api_folder}/client.cpp" "${api_folder}/main.cpp")
target_link_libraries(foothill_test_client PUBLIC foothill_test_support Foothill::opapi)

# Running out of memory has a program of its own, since it replaces the allocators.
foreach(folder abuse out_of_memory)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${folder}_tests PRIVATE
    foothill_test_client foothill_test_support ${CMAKE_DL_LIBS})
  foothill_precompile(${folder}_tests <gtest/gtest.h>)
  # A deadlock shows as a timeout.
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 300)
endforeach()

# The stress test has no race, so the checker must find no error in it.
set(traces "${CMAKE_CURRENT_BINARY_DIR}/traces")
add_test(NAME abuse.Stress.Prepare COMMAND sh -c "rm -rf \"$0\" && mkdir \"$0\"" "${traces}")
set_tests_properties(abuse.Stress.Prepare PROPERTIES FIXTURES_SETUP no_old_traces)
add_test(NAME abuse.Stress.Observed COMMAND abuse_tests --gtest_filter=Stress.*)
set(settings FOOTHILL_CHECK=1 FOOTHILL_CHECK_STRICT=1
  "FOOTHILL_CHECK_SUPPRESSIONS=${CMAKE_CURRENT_SOURCE_DIR}/abuse/stress.suppressions"
  "FOOTHILL_TRACE=${traces}/stress.json")
set_tests_properties(abuse.Stress.Observed PROPERTIES
  TIMEOUT 300 ENVIRONMENT "${settings}" FIXTURES_REQUIRED no_old_traces)

if(FOOTHILL_SANITIZERS)
  # These play a C program, which may pass any int for an enum.
  target_compile_options(api_tests PRIVATE -fno-sanitize=enum)

  # With instrumentation, their usual level takes twice as long to compile.
  target_compile_options(api_tests PRIVATE -Og)
  target_compile_options(internal_tests PRIVATE -Og)

  add_test(NAME tour COMMAND foothill_tour)

  # The Python suite builds this against the installed tree, where no sanitizer sees it.
  add_executable(abandon "${PROJECT_SOURCE_DIR}/tests/python/consumer/abandon.cpp")
  target_include_directories(abandon PRIVATE
    "$<TARGET_PROPERTY:opapi,INTERFACE_INCLUDE_DIRECTORIES>")
  target_link_libraries(abandon PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(abandon opapi)
  foreach(way exit dlclose)
    add_test(NAME abandon.${way} COMMAND abandon ${way})
    set_tests_properties(abandon.${way} PROPERTIES TIMEOUT 300
      ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib64")
  endforeach()
endif()
