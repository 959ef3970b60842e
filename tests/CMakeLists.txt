include(GoogleTest)

add_library(c_world STATIC fields/c_world.c)
target_link_libraries(c_world PUBLIC replay::headers)
set_target_properties(c_world PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

if(NOT WIN32)
  replay_layer(fuzz fuzz USES replay_cli replay_colony c_world)
  # Without REPLAY_FUZZ this is only for the compile command that clang-tidy needs.
  add_library(fuzz_main OBJECT EXCLUDE_FROM_ALL fuzz/main.cpp)
  target_link_libraries(fuzz_main PUBLIC replay_fuzz fmt::fmt)
  if(REPLAY_FUZZ)
    add_executable(replay-fuzz $<TARGET_OBJECTS:fuzz_main>)
    target_link_libraries(replay-fuzz PRIVATE replay_fuzz fmt::fmt -fsanitize=fuzzer)
  endif()
endif()

# Optimising test code costs more build time than it saves in running.
add_compile_options(-O0)
# Ignored precompiled headers only make the build slow, so nothing else would reveal them.
add_compile_options(-Winvalid-pch -Wno-error=invalid-pch)
replay_precompile(replay_test_headers <gmock/gmock.h>)
# GCC ignores precompiled headers that were built without GoogleTest's macro definitions.
target_link_libraries(replay_test_headers PRIVATE GTest::gmock GTest::gtest)

replay_layer(support support USES replay_sim GTest::gmock GTest::gtest)
target_compile_definitions(replay_support PRIVATE ${replay_locations})
replay_layer(fixtures fixtures USES replay_support replay_sim)
replay_schemas(replay_fixtures fixtures/everything.capnp)

file(STRINGS windows/linux_only.txt linux_only REGEX "^[^#]")
list(JOIN linux_only : linux_only)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS windows/linux_only.txt)

# replay_tests(<folder> <target>...): one program from every source below <folder>, but those
# in its programs/, which the tests run.
function(replay_tests folder)
  replay_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/${folder} "^programs/")
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE ${ARGN} replay_support fmt::fmt GTest::gtest_main)
  # Precompiled headers fit only code that is as position-independent as they are.
  set_target_properties(${folder}_tests PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${folder}_tests PRIVATE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})
  target_precompile_headers(${folder}_tests REUSE_FROM replay_test_headers)
  set_target_properties(${folder}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(CMAKE_CROSSCOMPILING)
    # An emulator takes too long to start for each test. Windows looks for DLLs in this folder.
    add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1 --gtest_filter=-${linux_only}
             WORKING_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    set_tests_properties(${folder} PROPERTIES TIMEOUT 900)
  else()
    gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST
                         PROPERTIES TIMEOUT 600)
  endif()
endfunction()

replay_tests(core replay_fixtures)
replay_tests(container replay_fixtures replay_verify)
replay_tests(sim replay_fixtures replay_verify)
replay_tests(edit replay_fixtures replay_verify)
replay_tests(convert replay_fixtures replay_convert)
replay_tests(gameplay replay_gameplay)
replay_tests(colony replay_colony)
replay_tests(c replay_fixtures replay_verify replay_convert replay::c)
add_dependencies(c_tests replay)
replay_tests(fields c_world replay_verify replay::c)
add_dependencies(fields_tests replay)

add_executable(faulty-game faulty/main.cpp faulty/vault.cpp faulty/next_vault.cpp
                           ../tools/bench/large_game.cpp)
target_link_libraries(faulty-game PRIVATE replay_cli replay_gameplay)
replay_schemas(faulty-game faulty/vault.capnp)
# The benchmark times it too, and the manual shows its lines.
target_compile_options(faulty-game PRIVATE -O2 -g1)

set(samples ${PROJECT_SOURCE_DIR}/sample_replays)
replay_add_tests(${samples})
add_test(NAME sample_replays.AsASuite COMMAND replay verify WORKING_DIRECTORY ${samples})

if(WIN32)
  include(windows.cmake)
else()
  include(linux.cmake)
endif()
