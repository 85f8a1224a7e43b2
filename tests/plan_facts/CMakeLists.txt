# The Python tests find this library beside the installed tree that they test.
add_library(foothill_plan_facts MODULE EXCLUDE_FROM_ALL plan_facts.cpp)
set_target_properties(foothill_plan_facts PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" SKIP_BUILD_RPATH ON)
target_include_directories(foothill_plan_facts PRIVATE
  "$<TARGET_PROPERTY:foothill_descriptors,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_libraries(foothill_plan_facts PRIVATE foothill_cuda_support nnopbase)
