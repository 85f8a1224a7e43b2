# Runs while packaging: copies the licences of other projects' code that a package holds.

cmake_policy(VERSION 3.22)

# Sets `project` and `texts` for a file, from the Debian package or the CUDA toolkit that it is of.
function(foothill_find_licence file)
  set(project PARENT_SCOPE)
  set(texts PARENT_SCOPE)
  file(REAL_PATH "${file}" file)
  # dpkg may know a file in /usr/lib by its name in /lib.
  string(REGEX REPLACE "^/usr" "" short_name "${file}")
  execute_process(COMMAND dpkg-query --search "${file}" "${short_name}"
                  OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:, ]+" owner "${owner}")
  set(copyright "/usr/share/doc/${owner}/copyright")
  if(owner AND EXISTS "${copyright}")
    file(REAL_PATH "${copyright}" copyright)
    # Debian keeps the common texts apart.
    file(READ "${copyright}" text)
    string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" common "${text}")
    set(project ${owner} PARENT_SCOPE)
    set(texts "${copyright}" ${common} PARENT_SCOPE)
  elseif(file MATCHES "^(.*)/[^/]+/libcudart_static\\.a$")
    # As NVIDIA's installer and its wheels lay the toolkit out.
    string(REGEX REPLACE "/targets/[^/]+$" "" root "${CMAKE_MATCH_1}")
    set(wheel "nvidia_cuda_runtime*.dist-info/licenses/*")
    file(GLOB found "${root}/EULA.txt" "${root}/*/${wheel}" "${root}/../../${wheel}")
    set(project cuda-runtime PARENT_SCOPE)
    set(texts ${found} PARENT_SCOPE)
  endif()
endfunction()

# foothill_install_licences(<folder> <a file of a project>...)
function(foothill_install_licences folder)
  foreach(file IN LISTS ARGN)
    foothill_find_licence("${file}")
    if(NOT texts)
      message(WARNING "No licence was found for ${file}. Add it before you pass the package on.")
    endif()
    list(REMOVE_DUPLICATES texts)
    foreach(text IN LISTS texts)
      if(EXISTS "${text}")
        cmake_path(GET text FILENAME name)
        file(REAL_PATH "${text}" text)
        file(INSTALL DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}/${project}" TYPE FILE
             RENAME "${name}" FILES "${text}")
      endif()
    endforeach()
  endforeach()
endfunction()
