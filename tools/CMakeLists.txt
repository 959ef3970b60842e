replay_layer(spectate viewers/spectate USES replay_container replay_os)
replay_layer(play viewers/play USES replay_spectate replay_record PRIVATE Threads::Threads)
if(NOT WIN32)
  target_link_libraries(replay_play PRIVATE PkgConfig::ncurses)
  # The flags of ncurses redefine a macro that the precompiled headers were built with.
  set_target_properties(replay_play PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
replay_layer(report viewers/report USES replay_verify replay_convert replay_blame replay_suite)
include(viewers/report/embed_page.cmake)
replay_layer(cli replay USES replay_ops replay_play replay_report
             PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
set_source_files_properties(replay/command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS REPLAY_VERSION="${PROJECT_VERSION}")
add_executable(replay replay/main.cpp)
target_link_libraries(replay PRIVATE replay_cli replay_colony)

if(REPLAY_BUILD_TESTS)
  add_library(colony_plugin MODULE bench/plugin/main.cpp)
  target_link_libraries(colony_plugin PRIVATE replay_colony replay::replay)
endif()

# The benchmark measures through Linux's own calls.
if(REPLAY_BUILD_TESTS AND NOT WIN32)
  replay_layer(bench bench USES
    replay_ops replay_colony replay::c CapnProto::capnp-json PkgConfig::zstd simdjson::simdjson
  )
  target_compile_definitions(replay_bench PRIVATE ${replay_locations})
  add_executable(replay-bench bench/main.cpp)
  target_link_libraries(replay-bench PRIVATE replay_bench fmt::fmt)
  add_dependencies(replay-bench replay colony_plugin)
  target_include_directories(replay_bench SYSTEM PRIVATE ${LIBRETRO_INCLUDE_DIR})
  set_source_files_properties(bench/hosted_games.cpp bench/checks.cpp PROPERTIES
    COMPILE_DEFINITIONS COLONY_PLUGIN="$<TARGET_FILE:colony_plugin>")
  add_dependencies(replay-bench replay_c)
  string(REGEX MATCH sanitize sanitized "${CMAKE_CXX_FLAGS}")
  set_source_files_properties(bench/bindings.cpp PROPERTIES
    COMPILE_DEFINITIONS "C_LIBRARY=\"$<TARGET_FILE:replay_c>\";SANITIZED=$<BOOL:${sanitized}>")
  target_compile_definitions(replay-bench PRIVATE ${replay_locations})
  # The benchmark compiles its own copies of this game. This one is for the warnings and the linter.
  file(GLOB skirmish_sources CONFIGURE_DEPENDS bench/blame/skirmish/*.c)
  add_library(skirmish OBJECT ${skirmish_sources})
  target_include_directories(skirmish PRIVATE ${replay_SOURCE_DIR}/libreplay/include)
endif()
