cmake_minimum_required(VERSION 3.21)
project(client CXX)

find_package(replay REQUIRED COMPONENTS convert)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE replay::replay replay::convert)
