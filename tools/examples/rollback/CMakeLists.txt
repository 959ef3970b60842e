cmake_minimum_required(VERSION 3.21)
project(scramble C CXX)

find_package(replay REQUIRED)

add_executable(scramble main.cpp)
target_link_libraries(scramble PRIVATE replay::replay)

add_library(scramble_plugin MODULE plugin.cpp)
target_link_libraries(scramble_plugin PRIVATE replay::replay)
set_target_properties(scramble_plugin PROPERTIES PREFIX "" OUTPUT_NAME scramble)
