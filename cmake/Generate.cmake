# Generates the operators' headers and entry points, and some tables, from the declarations. That is
# done while configuring, so that a parent project and the linter find the files before any build.

set(foothill_generated "${PROJECT_BINARY_DIR}/generated")

file(GLOB generator_inputs CONFIGURE_DEPENDS
     src/ops/*/operators.toml src/ops/*/samples.txt src/ops/chips.toml src/probe/*
     src/math/formulas/*.h src/missing_operators/wanted.txt src/bindings/aclop/types.toml
     tools/operator_generator/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator_inputs})

set(built_operators ".*")
if(FOOTHILL_CORE_OPERATORS_ONLY)
  set(built_operators
      "(Inplace)?(Random.*|Uniform.*|Reciprocal|Remainder.*|Renorm|Scatter(Value|Nd)?|Take)")
endif()

execute_process(
  COMMAND "${FOOTHILL_PYTHON}" -B -m operator_generator --code "${foothill_generated}"
          --only "${built_operators}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tools"
  COMMAND_ERROR_IS_FATAL ANY)
