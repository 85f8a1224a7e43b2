# BLIS's micro-kernels multiply the tiles of a matrix product. They are linked statically and stay
# hidden, so they cannot meet a BLAS of the program's own, and the installed tree needs none.

set(blis_folders blis-serial blis blis-pthread blis-openmp)
find_path(FOOTHILL_BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES ${blis_folders})
find_library(FOOTHILL_BLIS_LIBRARY libblis.a PATH_SUFFIXES ${blis_folders})
