foothill_layer(base FOLDER base SHARED_WHOLE SOURCES *.cpp USES fmt::fmt)
target_include_directories(foothill_base PUBLIC "${PROJECT_SOURCE_DIR}/include")
foothill_layer(math FOLDER math USES foothill_base)
target_include_directories(foothill_math INTERFACE "${foothill_generated}/math")
foothill_layer(chips FOLDER chips SHARED_WHOLE SOURCES *.cpp USES foothill_base)
target_include_directories(foothill_chips PUBLIC "${foothill_generated}/chips")
foothill_layer(plan FOLDER plan SHARED_WHOLE SOURCES *.cpp primitives/*.cpp
               USES foothill_math foothill_chips)
foothill_layer(queue FOLDER queue SHARED_WHOLE SOURCES *.cpp USES foothill_plan)
foothill_layer(cuda_support FOLDER backend/cuda_support USES foothill_plan)

foothill_layer(cpu FOLDER backend/cpu SOURCES *.cpp primitives/*.cpp primitives/*/*.cpp
               USES foothill_queue)
target_include_directories(foothill_cpu SYSTEM PRIVATE "${FOOTHILL_KISSFFT_INCLUDE_DIR}")
foothill_simd_layers(simd_layers)

foothill_layer(python FOLDER python SOURCES *.cpp USES foothill_base)

include("${PROJECT_SOURCE_DIR}/cmake/Backtrace.cmake")
foothill_layer(check FOLDER check SOURCES *.cpp */*.cpp
               USES foothill_plan foothill_python foothill_backtrace)
target_link_libraries(foothill_check PRIVATE nlohmann_json::nlohmann_json)
foothill_layer(trace FOLDER trace SOURCES *.cpp USES foothill_cuda_support foothill_python)
target_link_libraries(foothill_trace PRIVATE nlohmann_json::nlohmann_json)

foothill_layer(runtime FOLDER runtime SOURCES *.cpp api/*.cpp USES foothill_queue)
target_link_libraries(foothill_runtime PRIVATE foothill_python)
target_link_libraries(foothill_runtime PRIVATE nlohmann_json::nlohmann_json)
# Only the file that picks a back end and the observers can see them.
foreach(layer cpu check trace)
  set_property(SOURCE runtime/backend_choice.cpp APPEND
               PROPERTY INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/layers/${layer}")
endforeach()

foothill_layer(descriptors FOLDER descriptors SOURCES *.cpp api/*.cpp USES foothill_runtime)

# Planners cannot include descriptors or the runtime, so they see no C handle.
set(planners */*.cpp)
if(FOOTHILL_CORE_OPERATORS_ONLY)
  set(planners common/blocked.cpp common/checks.cpp common/plan_builder.cpp
      elementwise/elementwise.cpp elementwise/reciprocal.cpp elementwise/remainder.cpp
      indexing/scatter.cpp indexing/scatter_nd.cpp indexing/take.cpp normalization/renorm.cpp
      random/random.cpp random/uniform.cpp)
endif()
foothill_layer(ops FOLDER ops SOURCES ${planners} USES foothill_plan)

foothill_layer(aclnn FOLDER bindings/aclnn SOURCES *.cpp USES foothill_ops foothill_descriptors)
file(GLOB entry_points "${foothill_generated}/aclnn/*.cpp")
target_sources(foothill_aclnn PRIVATE ${entry_points})
target_include_directories(foothill_aclnn PRIVATE "${foothill_generated}/include"
                           "${PROJECT_SOURCE_DIR}/include/aclnn")

set(bindings aclnn)
if(NOT FOOTHILL_CORE_OPERATORS_ONLY)
  foothill_layer(atb_binding FOLDER bindings/atb SOURCES *.cpp USES foothill_ops foothill_runtime)
  foothill_layer(aclop FOLDER bindings/aclop SOURCES *.cpp USES foothill_ops foothill_runtime)
  target_sources(foothill_aclop PRIVATE "${foothill_generated}/aclop/types.cpp")
  target_include_directories(foothill_aclop PRIVATE "${foothill_generated}/aclop")
  list(APPEND bindings atb_binding aclop)
endif()

foothill_library(ascendcl LAYERS base chips plan queue python runtime check trace cpu ${simd_layers})
target_link_libraries(ascendcl PRIVATE foothill_backtrace ${foothill_cpu_libraries})
foothill_library(nnopbase LAYERS descriptors NEEDS ascendcl)
foothill_library(opapi LAYERS ops ${bindings} NEEDS nnopbase ascendcl)

# Libraries of refusals, for torch-npu.
add_library(ge_runner SHARED compiled_kernels/refusals.cpp)
add_library(aclnn_rand SHARED missing_operators/refusals.cpp)
target_include_directories(aclnn_rand PRIVATE "${foothill_generated}/missing_operators")
foreach(library ge_runner aclnn_rand)
  add_dependencies(foothill_product ${library})
  target_include_directories(${library} PRIVATE
    "$<TARGET_PROPERTY:foothill_base,INTERFACE_INCLUDE_DIRECTORIES>")
  target_link_libraries(${library} PRIVATE Foothill::ascendcl fmt::fmt)
  set_target_properties(${library} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib64"
    INSTALL_RPATH "$ORIGIN")
endforeach()

# Empty libraries, whose names in LD_PRELOAD make torch-npu call the mstx functions.
foreach(library ascend_kernel_hook mspti)
  add_library(${library} MODULE python/hooks/empty.cpp)
  add_dependencies(ascendcl ${library})
  target_link_options(${library} PRIVATE -nostdlib -fno-sanitize=all)
  target_compile_options(${library} PRIVATE -fno-sanitize=all)
  set_target_properties(${library} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib64/hooks")
endforeach()

# foothill_tool(<name> <folder of the tree> <source>...): a stand-in for one of the vendor's programs.
function(foothill_tool name folder)
  add_executable(${name} ${ARGN})
  add_dependencies(foothill_product ${name})
  target_include_directories(${name} PRIVATE
    "$<TARGET_PROPERTY:foothill_runtime,INTERFACE_INCLUDE_DIRECTORIES>")
  target_link_libraries(${name} PRIVATE Foothill::ascendcl fmt::fmt)
  set_target_properties(${name} PROPERTIES
    FOOTHILL_FOLDER ${folder} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
endfunction()

foothill_tool(npu-smi bin smi/main.cpp)
# torch-npu takes the toolkit's root from the part of this path before "tools".
foothill_tool(msprof tools/profiler/bin msprof/main.cpp msprof/recording.cpp msprof/exports.cpp)
target_link_libraries(msprof PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(msprof PRIVATE -O1)

# For tests of the internals.
set(foothill_cpu_layers base chips plan queue cpu ${simd_layers} PARENT_SCOPE)
