cmake_minimum_required(VERSION 3.21)
# Cap'n Proto's package config needs C enabled.
project(lander C CXX)

find_package(CapnProto CONFIG REQUIRED)
find_package(replay REQUIRED COMPONENTS cli)

capnp_generate_cpp(schema_sources schema_headers lander.capnp)
add_library(rules STATIC lander.cpp ${schema_sources})
target_include_directories(rules SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(rules PUBLIC replay::replay)
set_target_properties(rules PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_executable(lander main.cpp)
target_link_libraries(lander PRIVATE rules)

# Either of these two gives the game all of the tools.
add_library(lander_plugin MODULE plugin.cpp)
target_link_libraries(lander_plugin PRIVATE rules)
set_target_properties(lander_plugin PROPERTIES PREFIX "" OUTPUT_NAME lander)

add_executable(lander-replay tools.cpp)
target_link_libraries(lander-replay PRIVATE rules replay::cli)

# The game's unit tests can verify its replays too.
find_package(GTest CONFIG)
if(GTest_FOUND)
  add_executable(lander-tests replays_test.cpp)
  target_link_libraries(lander-tests PRIVATE rules GTest::gtest_main)
endif()
