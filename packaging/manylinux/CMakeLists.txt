# Builds fmt and Gloo as static libraries for the manylinux toolchain, from Debian's source archives.
# Debian's binaries need a newer glibc and libstdc++ than the policy allows.

cmake_minimum_required(VERSION 3.24)
project(FoothillManylinuxLibraries LANGUAGES NONE)
include(ExternalProject)

cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH toolchain)

# library(<name> <file in Debian's pool> <its SHA-256> <option>...)
function(library name file hash)
  ExternalProject_Add(${name}
    URL "${DEBIAN_MIRROR}pool/main/${file}" URL_HASH SHA256=${hash}
    DOWNLOAD_NO_PROGRESS ON LOG_CONFIGURE ON LOG_BUILD ON LOG_INSTALL ON LOG_OUTPUT_ON_FAILURE ON
    CMAKE_ARGS "--toolchain=${toolchain}/toolchain.cmake" "--install-prefix=${toolchain}/libraries"
               -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON ${ARGN})
endfunction()

library(fmt f/fmtlib/fmtlib_9.1.0+ds1.orig.tar.gz
        84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583
        -DFMT_DOC=OFF -DFMT_TEST=OFF)
# Its headers use uint8_t without including its header, which GCC 13 no longer does for them.
library(gloo g/gloo/gloo_0.0~git20231202.5354032.orig.tar.xz
        66d6fadb7b07cfcff08f74ae2acfab504e780d6b7536ee74d2011718cda25030
        "-DCMAKE_CXX_FLAGS=-include cstdint")
