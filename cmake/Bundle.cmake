# Runs while installing: copies the shared libraries that Foothill's own need.

# foothill_bundle(<binaries> <further folders to search>)
#
# Sets foothill_bundled to the originals, and foothill_unbundled to the names that were not found.
function(foothill_bundle binaries folders)
  # The C and C++ runtimes and the sanitizers' belong to the machine.
  set(left_out "^ld-linux" "^lib(c|m|mvec|dl|rt|pthread|stdc\\+\\+|gcc_s|(a|l|t|ub)san)\\.so")
  foreach(binary IN LISTS binaries)
    get_filename_component(name "${binary}" NAME)
    list(APPEND left_out "^${name}$")
  endforeach()
  file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${binaries} DIRECTORIES ${folders}
       PRE_EXCLUDE_REGEXES ${left_out} RESOLVED_DEPENDENCIES_VAR needed
       UNRESOLVED_DEPENDENCIES_VAR missing CONFLICTING_DEPENDENCIES_PREFIX twice)
  foreach(name IN LISTS twice_FILENAMES)
    list(GET twice_${name} 0 first)
    list(APPEND needed "${first}")
  endforeach()
  if(missing)
    message(WARNING "The installed tree lacks these libraries, which were not found: ${missing}")
  endif()

  set(originals)
  foreach(library IN LISTS needed)
    # One plain file, under the name that the loader asks for.
    get_filename_component(name "${library}" NAME)
    get_filename_component(original "${library}" REALPATH)
    file(INSTALL DESTINATION "${CMAKE_INSTALL_PREFIX}/lib64/bundled" TYPE FILE RENAME "${name}"
         FILES "${original}")
    list(APPEND originals "${original}")
  endforeach()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
  set(foothill_bundled "${originals}" PARENT_SCOPE)
  set(foothill_unbundled "${missing}" PARENT_SCOPE)
endfunction()
