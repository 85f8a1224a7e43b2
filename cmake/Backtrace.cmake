# GCC's libbacktrace gives the checker file names and line numbers. Clang finds GCC's copy too.
# Without it, findings name modules, offsets and exported functions.

add_library(foothill_backtrace INTERFACE)

execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a
                OUTPUT_VARIABLE compilers_copy OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
cmake_path(GET compilers_copy PARENT_PATH compilers_folder)
find_library(FOOTHILL_BACKTRACE_LIBRARY backtrace HINTS "${compilers_folder}"
             CMAKE_FIND_ROOT_PATH_BOTH)
find_file(FOOTHILL_BACKTRACE_HEADER backtrace.h HINTS "${compilers_folder}/include"
          CMAKE_FIND_ROOT_PATH_BOTH)

if(FOOTHILL_BACKTRACE_LIBRARY AND FOOTHILL_BACKTRACE_HEADER)
  # The header alone: beside it lie GCC's intrinsics, which no other compiler can read.
  set(header_folder "${PROJECT_BINARY_DIR}/backtrace")
  file(MAKE_DIRECTORY "${header_folder}")
  file(CREATE_LINK "${FOOTHILL_BACKTRACE_HEADER}" "${header_folder}/backtrace.h" SYMBOLIC)
  target_include_directories(foothill_backtrace SYSTEM INTERFACE "${header_folder}")
  target_compile_definitions(foothill_backtrace INTERFACE FOOTHILL_HAS_LIBBACKTRACE)
  target_link_libraries(foothill_backtrace INTERFACE "${FOOTHILL_BACKTRACE_LIBRARY}")
else()
  message(WARNING "libbacktrace was not found, so the checker's findings will have no line numbers")
endif()
