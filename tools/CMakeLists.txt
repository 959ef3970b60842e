if(REPLAY_BUILD_TESTS)
  replay_layer(bench bench USES
    replay_convert
  )
  add_executable(replay-bench bench/main.cpp)
  target_link_libraries(replay-bench PRIVATE replay_bench fmt::fmt)
  target_compile_definitions(replay-bench PRIVATE ${replay_locations})
endif()
