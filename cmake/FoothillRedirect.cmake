include("${CMAKE_CURRENT_LIST_DIR}/../../../lib64/cmake/Foothill/FoothillConfig.cmake")
