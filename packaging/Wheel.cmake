# What the wheel has beyond the installed tree.

add_executable(foothill_launcher launcher.cpp)
set_target_properties(foothill_launcher PROPERTIES OUTPUT_NAME foothill)
install(TARGETS foothill_launcher RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT wheel)

# A wheel cannot hold a symbolic link, so each link name is an ELF filter: the linker sees its
# symbols, and the loader binds them to those of the library behind it.
foreach(name IN LISTS foothill_link_names)
  set(library ${foothill_library_behind_${name}})
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${library} FilterSource.cmake VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:${library}>"
            -DOUTPUT=${name}.cpp -P "${CMAKE_CURRENT_SOURCE_DIR}/FilterSource.cmake")
  add_library(foothill_filter_${name} SHARED ${name}.cpp)
  target_link_options(foothill_filter_${name} PRIVATE
    "LINKER:--filter=$<TARGET_SONAME_FILE_NAME:${library}>" "LINKER:--disable-new-dtags")
  set_target_properties(foothill_filter_${name} PROPERTIES
    OUTPUT_NAME ${name} INSTALL_RPATH "$ORIGIN")
  install(TARGETS foothill_filter_${name} LIBRARY DESTINATION lib64 COMPONENT wheel)
endforeach()

# Each component is installed by a process of its own, and only this one knows what it bundled.
find_program(FOOTHILL_PATCHELF patchelf REQUIRED)
install(CODE "set(patchelf [[${FOOTHILL_PATCHELF}]])" COMPONENT bundled)
install(CODE [[
  if(foothill_unbundled)
    message(FATAL_ERROR "The wheel would not work without ${foothill_unbundled}")
  endif()
  # The linker, unlike the loader, looks for a library's needs only in that library's own path.
  file(GLOB copies "${CMAKE_INSTALL_PREFIX}/lib64/bundled/*")
  foreach(copy IN LISTS copies)
    execute_process(COMMAND "${patchelf}" --set-rpath $ORIGIN "${copy}" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
]] COMPONENT bundled)

# The manylinux toolchain has gathered the licences of its libraries.
if(FOOTHILL_LICENCES)
  install(DIRECTORY "${FOOTHILL_LICENCES}/" DESTINATION share/licenses COMPONENT bundled)
else()
  install(CODE "${with_licences}
                foothill_install_licences(share/licenses [[${built_in}]] \${foothill_bundled})"
          COMPONENT bundled)
endif()
