# The wheel and the Debian package. Each is the installed tree with an install component of its own.

option(FOOTHILL_WHEEL "Build what only the wheel has; pyproject.toml sets it" OFF)
mark_as_advanced(FOOTHILL_WHEEL)

# A file of each project whose code is compiled or linked into Foothill's binaries.
set(built_in "${FOOTHILL_HIGHWAY_INCLUDE_DIR}/hwy/highway.h")
foreach(file fmt/core.h nlohmann/json.hpp CLI/CLI.hpp)
  string(MAKE_C_IDENTIFIER "FOOTHILL_HEADER_${file}" header)
  find_file(${header} ${file})
  mark_as_advanced(${header})
  list(APPEND built_in "${${header}}")
endforeach()
list(APPEND built_in "${FOOTHILL_LAPACK_LIBRARY}" "${FOOTHILL_KISSFFT_INCLUDE_DIR}/kissfft/kissfft.hh")
if(FOOTHILL_BACKTRACE_LIBRARY)
  list(APPEND built_in "${FOOTHILL_BACKTRACE_LIBRARY}")
endif()
if(TARGET foothill_cuda)
  list(APPEND built_in "${CUDA_cudart_static_LIBRARY}")
endif()
set(with_licences "include([[${CMAKE_CURRENT_SOURCE_DIR}/Licences.cmake]])")

if(FOOTHILL_WHEEL)
  include(Wheel.cmake)
else()
  include(Deb.cmake)
endif()
