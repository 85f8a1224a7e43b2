# A project that has Foothill's sources in a folder. Without them, it shows what is its own.
cmake_minimum_required(VERSION 3.22)
project(parent CXX)
enable_testing()

if(FOOTHILL_SOURCES)
  # Not EXCLUDE_FROM_ALL, which would hide any install rules.
  add_subdirectory("${FOOTHILL_SOURCES}" foothill)
endif()

add_executable(app ../../python/consumer/app.cpp)
add_executable(race ../../../examples/race.cpp)
add_library(unrelated STATIC ../../python/consumer/app.cpp)
if(FOOTHILL_SOURCES)
  target_link_libraries(app PRIVATE Foothill::opapi)
  target_link_libraries(race PRIVATE ascendcl nnopbase opapi)
endif()

add_test(NAME race COMMAND race)
set_tests_properties(race PROPERTIES ENVIRONMENT FOOTHILL_CHECK=1)
install(FILES CMakeLists.txt DESTINATION share)
