cmake_minimum_required(VERSION 3.21)
project(game C CXX)

include(FetchContent)
FetchContent_Declare(replay GIT_REPOSITORY ${REPLAY_URL} GIT_TAG main)
FetchContent_MakeAvailable(replay)

add_executable(game record.cpp)
target_link_libraries(game PRIVATE replay::replay)
add_executable(reads read.c)
target_link_libraries(reads PRIVATE replay::c)
