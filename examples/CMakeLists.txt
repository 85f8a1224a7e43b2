add_executable(foothill_tour tour.cpp)
target_link_libraries(foothill_tour PRIVATE Foothill::opapi)

add_executable(foothill_race race.cpp)
target_link_libraries(foothill_race PRIVATE Foothill::opapi)
target_compile_options(foothill_race PRIVATE -g)
