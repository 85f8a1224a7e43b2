# A layer is a folder of src/ and an object library. It can include only the layers that it names:
# its include path holds a link to its own folder alone, and it inherits those of its dependencies.

# foothill_layer(<name> FOLDER <folder> [SHARED_WHOLE] [USES <target>...] [SOURCES <glob>...])
#
# Symbols are hidden, unless SHARED_WHOLE says that the other libraries use the layer too.
function(foothill_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED_WHOLE" "FOLDER" "USES;SOURCES")
  set(folder "${PROJECT_SOURCE_DIR}/src/${arg_FOLDER}")
  set(include_root "${PROJECT_BINARY_DIR}/layers/${name}")
  cmake_path(GET arg_FOLDER PARENT_PATH parent)
  file(MAKE_DIRECTORY "${include_root}/${parent}")
  file(CREATE_LINK "${folder}" "${include_root}/${arg_FOLDER}" SYMBOLIC)

  if(NOT arg_SOURCES)
    add_library(foothill_${name} INTERFACE)
    target_include_directories(foothill_${name} INTERFACE "${include_root}")
    target_link_libraries(foothill_${name} INTERFACE ${arg_USES})
    return()
  endif()

  list(TRANSFORM arg_SOURCES PREPEND "${folder}/")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_library(foothill_${name} OBJECT ${sources})
  target_include_directories(foothill_${name} PUBLIC "${include_root}")
  target_link_libraries(foothill_${name} PUBLIC ${arg_USES})
  foothill_precompile(foothill_${name} <fmt/format.h>)
  if(NOT arg_SHARED_WHOLE)
    set_target_properties(foothill_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  endif()
endfunction()

# Sets <variable> to the object files of the given layers, in that order.
function(foothill_objects variable)
  # CMake counts a precompiled header among them.
  list(TRANSFORM ARGN REPLACE "(.+)" "$<FILTER:$<TARGET_OBJECTS:foothill_\\1>,EXCLUDE,[.][gp]ch$>")
  set(${variable} ${ARGN} PARENT_SCOPE)
endfunction()

# foothill_library(<vendor's name> LAYERS <layer>... [NEEDS <library>...])
function(foothill_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LAYERS;NEEDS")
  foothill_objects(objects ${arg_LAYERS})
  add_library(${name} SHARED ${objects})
  add_library(Foothill::${name} ALIAS ${name})
  add_dependencies(foothill_product ${name})
  target_include_directories(${name} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/aclnn>"
    "$<BUILD_INTERFACE:${foothill_generated}/include>"
    "$<INSTALL_INTERFACE:include>"
    "$<INSTALL_INTERFACE:include/aclnn>")
  target_link_libraries(${name} PUBLIC ${arg_NEEDS} PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
  set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
  # nodelete: threads may still be running the library's code when a client closes it.
  target_link_options(${name} PRIVATE
    "LINKER:--version-script=${exports}" "LINKER:-z,nodelete" "LINKER:-Bsymbolic-functions")
  # A planner that is declared and not defined would otherwise show only when the library is loaded.
  if(NOT FOOTHILL_SANITIZERS)
    target_link_options(${name} PRIVATE "LINKER:-z,defs")
  endif()
  set_target_properties(${name} PROPERTIES
    LINKER_LANGUAGE CXX
    LINK_DEPENDS "${exports}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib64")
endfunction()
