cmake_minimum_required(VERSION 3.21)
project(snake C)

find_package(replay REQUIRED)

add_library(snake MODULE snake.c)
target_link_libraries(snake PRIVATE replay::headers)
set_target_properties(snake PROPERTIES PREFIX "")
