cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

find_package(Foothill REQUIRED)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE Foothill::opapi)
