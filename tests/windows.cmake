# What only the Windows build is tested with. The test itself runs on Linux, and starts the
# programs under Wine.

add_library(snake MODULE ../tools/examples/c_plugin/snake.c)
add_executable(served_snake windows/served_snake.c ../tools/examples/c_plugin/snake.c)
add_executable(open_recording windows/open_recording.c ../tools/examples/c_plugin/snake.c)
target_link_libraries(open_recording PRIVATE replay::c)
target_link_libraries(snake PRIVATE replay::headers)
target_link_libraries(served_snake PRIVATE replay::c)

add_library(sums MODULE compatibility/sums.c)
target_link_libraries(sums PRIVATE replay::headers)
set_target_properties(snake sums colony_plugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

foreach(name BothSystems Games Crashes Files Console)
  add_test(NAME windows.${name}
           COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/windows/program_test.py
                   ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/build/bin ${name})
  set_tests_properties(windows.${name} PROPERTIES TIMEOUT 600)
endforeach()

foreach(folder cli migrate search verify)
  add_test(NAME windows.${folder}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/windows/shell_tests.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                   ${PROJECT_SOURCE_DIR}/build/tests/${folder}_tests --gtest_brief=1
                   --gtest_filter=-${linux_only})
  set_tests_properties(windows.${folder} PROPERTIES TIMEOUT 600 COST 100)
endforeach()
# Each of these starts thousands of processes, which takes Wine minutes.
set_tests_properties(windows.search windows.verify PROPERTIES LABELS slow)

add_test(NAME package.archive
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/archive.sh ${PROJECT_SOURCE_DIR} windows)
set_tests_properties(package.archive PROPERTIES TIMEOUT 600)
