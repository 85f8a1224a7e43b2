# The foothill command.

include(ops/DeclaredOperators.cmake)

foothill_layer(cli FOLDER cli SOURCES *.cpp ops/*.cpp
               USES foothill_ops CLI11::CLI11 nlohmann_json::nlohmann_json)
foothill_list_declared_operators("${PROJECT_BINARY_DIR}/layers/cli/declared_operators.h")
target_compile_definitions(foothill_cli PRIVATE FOOTHILL_VERSION="${PROJECT_VERSION}")
# Parsing and printing take far longer to optimise than to run.
target_compile_options(foothill_cli PRIVATE -O0)
# These make some hundred thousand calls.
foothill_own_options(-O2 ops/mending.cpp ops/plain_call.cpp ops/probe.cpp)

add_executable(foothill $<TARGET_OBJECTS:foothill_cli>)
add_dependencies(foothill_product foothill)
target_link_libraries(foothill PRIVATE Foothill::opapi fmt::fmt ${CMAKE_DL_LIBS})
set_target_properties(foothill PROPERTIES
  LINKER_LANGUAGE CXX
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
