# SLEEF has the CPU kernels' transcendental functions. Older versions bring no CMake package.
find_path(FOOTHILL_SLEEF_INCLUDE_DIR sleef.h REQUIRED)
find_library(FOOTHILL_SLEEF_LIBRARY sleef REQUIRED)

# So that the tree can be carried to a machine that lacks it. Programs ask for a versioned name.
# Its folder is not on the library path, where it would hide a newer version from other programs.
if(FOOTHILL_SLEEF_LIBRARY MATCHES "\\.so$")
  file(GLOB foothill_sleef_files "${FOOTHILL_SLEEF_LIBRARY}.*")
  install(FILES ${foothill_sleef_files} DESTINATION lib64/bundled)
endif()
