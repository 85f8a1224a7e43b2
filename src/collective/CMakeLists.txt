# libhccl.so, and the plug-in through which it uses Gloo. Without Gloo, only the plug-in is missing.

foothill_layer(collective FOLDER collective SOURCES *.cpp api/*.cpp rendezvous/*.cpp
               USES foothill_runtime)
foothill_own_options($<$<NOT:$<CONFIG:Debug>>:-O3> reduction.cpp)
foothill_library(hccl LAYERS collective NEEDS ascendcl)

option(FOOTHILL_GLOO "Build collectives, if Gloo is found" ON)
if(NOT FOOTHILL_GLOO)
  return()
endif()
find_path(FOOTHILL_GLOO_INCLUDE_DIR gloo/allreduce.h)
find_library(FOOTHILL_GLOO_LIBRARY gloo)
if(NOT FOOTHILL_GLOO_INCLUDE_DIR OR NOT FOOTHILL_GLOO_LIBRARY)
  message(WARNING "Gloo (Debian's libgloo-dev) was not found, so collectives will be refused")
  return()
endif()

add_library(foothill_gloo MODULE gloo/gloo_mesh.cpp gloo/sockets.cpp gloo/watched_transport.cpp)
add_dependencies(foothill_product foothill_gloo)
add_dependencies(hccl foothill_gloo)
target_include_directories(foothill_gloo PRIVATE "${PROJECT_BINARY_DIR}/layers/collective")
target_include_directories(foothill_gloo SYSTEM PRIVATE "${FOOTHILL_GLOO_INCLUDE_DIR}")
target_link_libraries(foothill_gloo PRIVATE "${FOOTHILL_GLOO_LIBRARY}" Threads::Threads)
target_link_options(foothill_gloo PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/gloo/exports.map")
set_target_properties(foothill_gloo PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib64")
