# Writes a header that includes every operator's, and defines FOOTHILL_DECLARED_OPERATORS(X) as
# X(aclnnTake, "aclnnop/aclnn_take.h", "self", "index", "out", "workspaceSize", "executor") and so on.
function(foothill_list_declared_operators output)
  set(root "${PROJECT_SOURCE_DIR}/include")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${root}" "${root}/aclnnop/*.h")
  set(includes)
  set(entries)
  foreach(header IN LISTS headers)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/${header}")
    string(APPEND includes "#include \"${header}\"\n")
    file(READ "${root}/${header}" text)
    string(REGEX MATCHALL "aclnnStatus[ \n]+aclnn[A-Za-z0-9_]+GetWorkspaceSize\\([^)]*\\)"
           prototypes "${text}")
    foreach(prototype IN LISTS prototypes)
      string(REGEX MATCH "(aclnn[A-Za-z0-9_]+)GetWorkspaceSize\\((.*)" _ "${prototype}")
      set(name "${CMAKE_MATCH_1}")
      string(REGEX REPLACE "[^,]*[ *\n]([A-Za-z0-9_]+)[,)]" ", \"\\1\"" names "${CMAKE_MATCH_2}")
      string(APPEND entries " \\\n  X(${name}, \"${header}\"${names})")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT
       "#pragma once\n\n@includes@\n#define FOOTHILL_DECLARED_OPERATORS(X)@entries@\n")
endfunction()
