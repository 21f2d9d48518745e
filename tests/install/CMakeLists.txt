cmake_minimum_required(VERSION 3.16)
project(mroz C CXX)
find_package(mills 0.1 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(cpp mroz.cpp)
target_link_libraries(cpp PRIVATE mills::mills Eigen3::Eigen)

add_executable(static mroz.c)
target_link_libraries(static PRIVATE mills::static)
