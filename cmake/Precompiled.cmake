# Most files would spend half their time parsing the same few headers. The preset `clang` sets
# CMAKE_DISABLE_PRECOMPILE_HEADERS, and so still shows an #include that is missing.

# foothill_precompile(<target> [<further header>...])
function(foothill_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <atomic> <chrono> <cmath> <condition_variable> <functional> <map> <memory> <mutex>
    <optional> <set> <span> <string> <thread> <unordered_map> <variant> <vector> ${ARGN})
  if(FOOTHILL_CCACHE AND CMAKE_CXX_COMPILER_LAUNCHER STREQUAL FOOTHILL_CCACHE)
    # Otherwise ccache keeps nothing that uses a precompiled header.
    set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER
      "env;CCACHE_SLOPPINESS=pch_defines,time_macros;${FOOTHILL_CCACHE}")
  endif()
endfunction()

# foothill_own_options(<options> <source>...), which a precompiled header would not match.
function(foothill_own_options options)
  set_source_files_properties(${ARGN} PROPERTIES
    COMPILE_OPTIONS "${options}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()
