# What only the Windows build is tested with. The test itself runs on Linux, and starts the
# programs under Wine.

add_library(snake MODULE ../tools/examples/c_plugin/snake.c)
add_executable(served_snake windows/served_snake.c ../tools/examples/c_plugin/snake.c)
target_link_libraries(snake PRIVATE replay::headers)
target_link_libraries(served_snake PRIVATE replay::c)

# These see only the first release's header.
add_executable(v1_recorder compatibility/programs/recorder.c)
add_library(v1_plugin MODULE compatibility/programs/plugin.c)
target_link_libraries(v1_recorder PRIVATE replay::c)
foreach(target v1_plugin v1_recorder)
  target_include_directories(${target} BEFORE PRIVATE compatibility/programs/include)
endforeach()
set_target_properties(snake v1_plugin colony_plugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

foreach(name BothSystems Games Crashes Files Console)
  add_test(NAME windows.${name}
           COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/windows/program_test.py
                   ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/build/bin ${name})
  set_tests_properties(windows.${name} PROPERTIES TIMEOUT 600)
endforeach()
