# Further names under which clients link or load a library. None may be a copy, which would have a
# state of its own.

set(foothill_link_names)

# foothill_link_name(<name> <library>) makes lib<name>.so a symbolic link, unless it is a library.
function(foothill_link_name name library)
  set(link "${PROJECT_BINARY_DIR}/lib64/lib${name}.so")
  if(TARGET ${name})
    # From an earlier configuration. The linker would take it for up to date.
    if(IS_SYMLINK "${link}")
      file(REMOVE "${link}")
    endif()
    return()
  endif()
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib64")
  file(CREATE_LINK lib${library}.so "${link}" SYMBOLIC)
  set(foothill_link_names ${foothill_link_names} ${name} PARENT_SCOPE)
  set(foothill_library_behind_${name} ${library} PARENT_SCOPE)
endfunction()

# Newer toolkits split the operators by subject.
foothill_link_name(opapi_math opapi)
foothill_link_name(opapi_nn opapi)
# ATB is a second binding over the same planners.
foothill_link_name(atb opapi)
foothill_link_name(acl_op_compiler ascendcl)
foothill_link_name(ms_tools_ext ascendcl)
foothill_link_name(msprofiler ascendcl)
foothill_link_name(ascend_hal ascendcl)
# torch-npu looks here for HcclGroupStart and HcclGroupEnd.
foothill_link_name(hcomm hccl)
# These only have to load.
foothill_link_name(acl_tdt_channel ascendcl)
foothill_link_name(graph ascendcl)
foothill_link_name(runtime ascendcl)
