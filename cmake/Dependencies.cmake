# Finds the libraries that Foothill is built with, and names all that are missing at once.

set(missing_names)
set(missing_packages)

# foothill_require(<name> <Debian package> <condition>...)
function(foothill_require name package)
  if(NOT (${ARGN}))
    set(missing_names ${missing_names} "${name}" PARENT_SCOPE)
    set(missing_packages ${missing_packages} ${package} PARENT_SCOPE)
  endif()
endfunction()

# A parent project may have brought its own copy.
macro(foothill_require_package name version target package)
  if(NOT TARGET ${target})
    find_package(${name} ${version} QUIET)
  endif()
  foothill_require("${name} ${version}" ${package} TARGET ${target})
endmacro()

find_package(Threads REQUIRED)
foothill_require_package(fmt 8 fmt::fmt libfmt-dev)
foothill_require_package(nlohmann_json 3.9 nlohmann_json::nlohmann_json nlohmann-json3-dev)
foothill_require_package(CLI11 2.1 CLI11::CLI11 libcli11-dev)

# Only Highway's headers are used, since the build itself compiles one copy for each instruction set.
find_path(FOOTHILL_HIGHWAY_INCLUDE_DIR hwy/highway.h)
foothill_require("Highway 1.0.3" libhwy-dev FOOTHILL_HIGHWAY_INCLUDE_DIR)

# SLEEF has the CPU kernels' transcendental functions. Older versions bring no CMake package.
find_path(FOOTHILL_SLEEF_INCLUDE_DIR sleef.h)
find_library(FOOTHILL_SLEEF_LIBRARY sleef)
foothill_require("SLEEF 3.5" libsleef-dev FOOTHILL_SLEEF_INCLUDE_DIR AND FOOTHILL_SLEEF_LIBRARY)

# The reference LAPACK and BLAS are linked in, so that Foothill's own products can take the place of
# theirs, and a program's own LAPACK is never called. Debian keeps them in folders of their own.
foreach(library lapack blas)
  string(TOUPPER ${library} name)
  find_library(FOOTHILL_${name}_LIBRARY lib${library}_pic.a lib${library}.a PATH_SUFFIXES ${library})
endforeach()
foothill_require("LAPACK 3.9 as a static library" liblapack-dev
                 FOOTHILL_LAPACK_LIBRARY AND FOOTHILL_BLAS_LIBRARY)
find_path(FOOTHILL_KISSFFT_INCLUDE_DIR kissfft/kissfft.hh)
foothill_require("KISS FFT 131" libkissfft-dev FOOTHILL_KISSFFT_INCLUDE_DIR)
set(foothill_cpu_libraries
    "${FOOTHILL_SLEEF_LIBRARY}" "${FOOTHILL_LAPACK_LIBRARY}" "${FOOTHILL_BLAS_LIBRARY}")

# For the operators' generator. find_package(Python3) would decide a parent project's Python too.
if(SKBUILD)
  set(FOOTHILL_PYTHON "${Python_EXECUTABLE}")
endif()
find_program(FOOTHILL_PYTHON python3)
execute_process(COMMAND "${FOOTHILL_PYTHON}" -c
  "from sys import version_info as v; assert v >= (3, 10); v >= (3, 11) or __import__('tomli')"
  RESULT_VARIABLE python_status ERROR_QUIET)
foothill_require("Python 3.11 (or 3.10 with tomli)" "python3;python3-tomli" python_status EQUAL 0)

if(missing_names)
  list(JOIN missing_names ", " missing_names)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR
    "Foothill needs these, or later versions: ${missing_names}. On Debian or Ubuntu, run:\n"
    "  sudo apt-get install ${missing_packages}\n"
    "Elsewhere, install them and name their prefix in CMAKE_PREFIX_PATH.")
endif()
