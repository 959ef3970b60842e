# The C programs see only the first release's header, as binaries that were built then did.
add_library(v1_plugin MODULE plugin.c)
add_executable(v1_recorder recorder.c)
target_link_libraries(v1_recorder PRIVATE replay::c)
# Linked as C++, so that it gets the sanitizers' runtime whenever the library needs it.
set_target_properties(v1_recorder PROPERTIES LINKER_LANGUAGE CXX)
foreach(target v1_plugin v1_recorder)
  target_include_directories(${target} BEFORE PRIVATE include)
endforeach()

# The C++ libraries are static, so their promise is to source code.
add_executable(v1_client client.cpp)
target_link_libraries(v1_client PRIVATE replay_cli replay::replay)
set_target_properties(v1_recorder v1_client PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_dependencies(compatibility_tests replay v1_plugin v1_recorder v1_client)
target_compile_definitions(compatibility_tests PRIVATE V1_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
