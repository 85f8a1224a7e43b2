# The foothill command.

foothill_layer(cli FOLDER cli SOURCES *.cpp
               USES foothill_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(foothill_cli PRIVATE "${foothill_generated}/cli")
target_compile_definitions(foothill_cli PRIVATE FOOTHILL_VERSION="${PROJECT_VERSION}")
# Parsing and printing take far longer to optimise than to run.
target_compile_options(foothill_cli PRIVATE -O0)
foothill_own_options(-O1 operators.cpp)

add_executable(foothill $<TARGET_OBJECTS:foothill_cli>)
add_dependencies(foothill_product foothill)
target_link_libraries(foothill PRIVATE Foothill::ascendcl fmt::fmt ${CMAKE_DL_LIBS})
set_target_properties(foothill PROPERTIES
  LINKER_LANGUAGE CXX
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
