add_executable(foothill_tour tour.cpp)
target_link_libraries(foothill_tour PRIVATE Foothill::opapi)
