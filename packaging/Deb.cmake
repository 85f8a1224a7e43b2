# The Debian package. The tree lies in a folder of its own, so that the vendor's library names stay
# off the system's library path, and other libraries are dependencies.

set(tree lib/foothill)
file(CREATE_LINK ../${tree}/bin/foothill "${CMAKE_CURRENT_BINARY_DIR}/foothill" SYMBOLIC)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/foothill" DESTINATION bin COMPONENT deb EXCLUDE_FROM_ALL)
install(CODE "${with_licences}
              foothill_install_licences(${tree}/share/licenses [[${built_in}]])"
        COMPONENT deb EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME foothill)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "The Foothill maintainers" CACHE STRING "The Debian package's maintainer")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Foothill runs programs written for Ascend NPUs without one, and finds their\nraces and other misuse of the API.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/deb/prerm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_STRIP_FILES ON)
# Whatever the builder's umask is.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGING_INSTALL_PREFIX /)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_INSTALL_CMAKE_PROJECTS
    "${PROJECT_BINARY_DIR}" Foothill Unspecified /usr/${tree}
    "${PROJECT_BINARY_DIR}" Foothill links /usr/${tree}
    "${PROJECT_BINARY_DIR}" Foothill deb /usr)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
