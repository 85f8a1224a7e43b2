# The installed tree has the shape of the vendor's toolkit, and may be moved.

include(CMakePackageConfigHelpers)

install(TARGETS ascendcl nnopbase opapi EXPORT Foothill LIBRARY DESTINATION lib64)
install(TARGETS ge_runner LIBRARY DESTINATION lib64)
install(DIRECTORY include/ DESTINATION include)
install(TARGETS foothill npu-smi RUNTIME DESTINATION bin)
install(FILES cmake/set_env.sh DESTINATION .)

# So that the tree can be carried to a machine that lacks it, such as one with a GPU.
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL "SHARED_LIBRARY")
  install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt LIBRARY DESTINATION lib64)
endif()

# Newer toolkits split the operators by subject. A program linked with this name records libopapi.so.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib64")
file(CREATE_LINK libopapi.so "${PROJECT_BINARY_DIR}/lib64/libopapi_math.so" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/lib64/libopapi_math.so" DESTINATION lib64)

# Clients link these names. The first one's functions are in libascendcl.so, and the others only have
# to load.
foreach(name acl_op_compiler acl_tdt_channel graph hccl)
  file(CREATE_LINK libascendcl.so "${PROJECT_BINARY_DIR}/lib64/lib${name}.so" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/lib64/lib${name}.so" DESTINATION lib64)
endforeach()

# torch-npu looks for these folders, and takes its choice of optimiser from the version.
foreach(folder compiler opp runtime)
  install(DIRECTORY DESTINATION ${folder})
endforeach()
install(FILES cmake/ascend_toolkit_install.info DESTINATION .)

# On Debian, CMake does not search lib64, so share/ has a file that leads there.
install(EXPORT Foothill NAMESPACE Foothill:: FILE FoothillConfig.cmake
        DESTINATION lib64/cmake/Foothill)
install(FILES cmake/FoothillRedirect.cmake DESTINATION share/cmake/Foothill
        RENAME FoothillConfig.cmake)
write_basic_package_version_file(FoothillConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
foreach(folder lib64 share)
  install(FILES "${PROJECT_BINARY_DIR}/FoothillConfigVersion.cmake"
          DESTINATION ${folder}/cmake/Foothill)
endforeach()

configure_file(cmake/foothill.pc.in foothill.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/foothill.pc" DESTINATION lib64/pkgconfig)
