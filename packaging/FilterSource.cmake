# Writes to OUTPUT a definition of each C function that LIBRARY exports. None of them ever runs.

execute_process(COMMAND "${NM}" --dynamic --defined-only --portability "${LIBRARY}"
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" lines "${listing}")
set(source)
foreach(line IN LISTS lines)
  if(line MATCHES "^([A-Za-z][A-Za-z0-9_]*) T ")
    string(APPEND source "extern \"C\" void ${CMAKE_MATCH_1}() { __builtin_trap(); }\n")
  endif()
endforeach()
file(WRITE "${OUTPUT}" "${source}")
