# The installed tree has the shape of the vendor's toolkit, and may be moved.
#
# Packages leave out one of two components: `links` (symbolic links) or `bundled` (other projects'
# libraries).

include(CMakePackageConfigHelpers)

get_target_property(foothill_binaries foothill_product MANUALLY_ADDED_DEPENDENCIES)
foreach(target IN LISTS foothill_binaries)
  set(export)
  if(TARGET Foothill::${target})
    set(export EXPORT Foothill)
  endif()
  get_target_property(folder ${target} FOOTHILL_FOLDER)
  if(NOT folder)
    set(folder bin)
  endif()
  install(TARGETS ${target} ${export} LIBRARY DESTINATION lib64 RUNTIME DESTINATION ${folder})

  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    file(RELATIVE_PATH way "/${folder}" /lib64)
    set(libraries "$ORIGIN/${way}")
  else()
    set(libraries "$ORIGIN")
  endif()
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${libraries};${libraries}/bundled")
  # An RPATH, unlike a RUNPATH, also serves the bundled libraries' own needs, and comes before
  # LD_LIBRARY_PATH, which may lead to the vendor's libraries.
  target_link_options(${target} PRIVATE "LINKER:--disable-new-dtags")
endforeach()

install(TARGETS ascend_kernel_hook mspti LIBRARY DESTINATION lib64/hooks)

foreach(name IN LISTS foothill_link_names)
  install(FILES "${PROJECT_BINARY_DIR}/lib64/lib${name}.so" DESTINATION lib64 COMPONENT links)
endforeach()

# So that the tree can be carried to a machine that lacks them, such as one with a GPU. Their folder
# is not on the library path, where it would hide newer versions from other programs.
list(TRANSFORM foothill_binaries REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE files)
set(folders)
if(CMAKE_CROSSCOMPILING)
  cmake_path(GET FOOTHILL_SLEEF_LIBRARY PARENT_PATH folders)
endif()
install(CODE "include([[${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake]])
              foothill_bundle([[${files}]] [[${folders}]])" COMPONENT bundled)

install(DIRECTORY include/ "${foothill_generated}/include/" DESTINATION include)
install(FILES cmake/set_env.sh DESTINATION .)
install(FILES "${foothill_generated}/probe/chip_probe.cpp" DESTINATION share/foothill)

# The Python parts, in the folder that the vendor's toolkit puts on PYTHONPATH too.
set(site python/site-packages)
install(DIRECTORY python/acl python/foothill python/foothill_vllm DESTINATION ${site}
        PATTERN __pycache__ EXCLUDE)
file(CONFIGURE OUTPUT METADATA
     CONTENT "Metadata-Version: 2.1\nName: foothill-plugins\nVersion: ${PROJECT_VERSION}\n")
install(FILES "${PROJECT_BINARY_DIR}/METADATA" python/entry_points.txt
        DESTINATION ${site}/foothill_plugins.dist-info)

# torch-npu looks for these folders, and takes its choice of optimiser from the version.
foreach(folder compiler opp runtime)
  install(FILES cmake/placeholder.txt DESTINATION ${folder} RENAME README)
endforeach()
install(FILES cmake/ascend_toolkit_install.info DESTINATION .)
# It runs msprof only if this file exists.
install(FILES cmake/placeholder.txt DESTINATION tools/profiler/profiler_tool/analysis/msprof
        RENAME msprof.py)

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
