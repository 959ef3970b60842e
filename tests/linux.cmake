# The tests that need a shell, or programs that only Linux has here.

replay_tests(os replay_fixtures replay_verify)
replay_tests(cli)
add_dependencies(cli_tests replay faulty-game)
replay_tests(hostile replay_fuzz)
add_dependencies(hostile_tests replay)

add_executable(counter_game fixtures/main.cpp)
target_link_libraries(counter_game PRIVATE replay_cli replay_fixtures)
replay_tests(viewers replay_play replay_report replay_colony)
target_compile_definitions(viewers_tests PRIVATE ${replay_locations}
                           COUNTER_GAME="$<TARGET_FILE:counter_game>")
add_dependencies(viewers_tests replay counter_game faulty-game)

foreach(browser chromium firefox)
  add_test(NAME viewers.ReportPage.${browser}
           COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/viewers/report_page_test.py
                   $<TARGET_FILE:replay> ${REPLAY_CORPUS} ${browser})
  add_test(NAME viewers.ReportPageControls.${browser}
           COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/viewers/report_controls_test.py
                   $<TARGET_FILE:replay> ${REPLAY_CORPUS} ${browser})
  set_tests_properties(viewers.ReportPage.${browser} viewers.ReportPageControls.${browser}
                       PROPERTIES TIMEOUT 900 COST 80 ENVIRONMENT
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/libreplay/bindings/python;REPLAY_LIBRARY=$<TARGET_FILE:replay_c>")
endforeach()

add_dependencies(replay-bench faulty-game)
add_library(planted OBJECT verify/programs/planted.cpp)
target_link_libraries(planted PUBLIC replay_core fmt::fmt)
add_executable(planted-game verify/programs/main.cpp)
target_link_libraries(planted-game PRIVATE planted replay_cli)
add_library(planted_plugin MODULE verify/programs/plugin.cpp)
target_link_libraries(planted_plugin PRIVATE planted replay::replay)
add_library(leaky_plugin MODULE verify/programs/leaky_plugin.cpp)
target_link_libraries(leaky_plugin PRIVATE replay::replay)
target_compile_options(leaky_plugin PRIVATE -g)
replay_tests(verify planted replay_fixtures replay_verify replay_convert)
add_dependencies(verify_tests planted-game planted_plugin leaky_plugin replay_c)
string(REGEX MATCH sanitize sanitized "${CMAKE_CXX_FLAGS}")
target_compile_definitions(verify_tests PRIVATE ${replay_locations} SANITIZED=$<BOOL:${sanitized}>
  LEAKY_PLUGIN="$<TARGET_FILE:leaky_plugin>"
  PLANTED_PLUGIN="$<TARGET_FILE:planted_plugin>" C_LIBRARY="$<TARGET_FILE:replay_c>")
add_library(mishaps OBJECT stacks/programs/mishaps.cpp)
target_link_libraries(mishaps PUBLIC replay::replay)
target_compile_options(mishaps PRIVATE -O2 -g -UNDEBUG -fno-sanitize=all)
add_library(mishaps_plugin MODULE)
target_link_libraries(mishaps_plugin PRIVATE mishaps)
add_executable(mishaps-game stacks/programs/built_in.cpp)
target_link_libraries(mishaps-game PRIVATE mishaps replay_cli)
add_executable(mishaps-served stacks/programs/served.cpp)
target_link_libraries(mishaps-served PRIVATE mishaps replay::c)
# Tests compile these themselves. This is for the compile commands that clang-tidy needs.
add_library(places OBJECT EXCLUDE_FROM_ALL stacks/programs/places.cpp stacks/programs/tail_calls.cpp)
replay_tests(stacks replay_hosts replay_verify)
add_dependencies(stacks_tests replay mishaps_plugin mishaps-game mishaps-served)
target_compile_definitions(stacks_tests PRIVATE MISHAPS_PLUGIN="$<TARGET_FILE:mishaps_plugin>")
replay_tests(rollback replay::replay)
replay_tests(search)
replay_tests(migrate replay_migrate replay_convert)
replay_tests(record replay_record replay_verify replay_colony)
replay_tests(jobs replay_ops)
replay_tests(suite replay_suite)
target_compile_definitions(suite_tests PRIVATE C_LIBRARY="$<TARGET_FILE:replay_c>")
add_dependencies(suite_tests replay_c)
foreach(folder verify search migrate suite)
  add_dependencies(${folder}_tests replay faulty-game)
endforeach()
add_test(NAME jobs.Dask COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/jobs/dask_test.py
                                $<TARGET_FILE:faulty-game>)
set_tests_properties(jobs.Dask PROPERTIES TIMEOUT 600)

replay_tests(hosts replay_fixtures replay_jobs replay::c)
add_library(ramless_core MODULE hosts/cores/ramless.c)
target_include_directories(ramless_core SYSTEM PRIVATE ${LIBRETRO_INCLUDE_DIR})
target_include_directories(hosts_tests SYSTEM PRIVATE ${LIBRETRO_INCLUDE_DIR})
add_dependencies(hosts_tests replay colony_plugin ramless_core)
target_compile_definitions(hosts_tests PRIVATE
  ${replay_locations} COLONY_PLUGIN="$<TARGET_FILE:colony_plugin>"
  RAMLESS_CORE="$<TARGET_FILE:ramless_core>")

add_library(traced_steps OBJECT trace/programs/steps.cpp)
add_library(miner_plugin MODULE trace/programs/miner.c)
target_link_libraries(miner_plugin PRIVATE replay::headers)
add_executable(miner trace/programs/miner.c)
target_link_libraries(miner PRIVATE replay::c)
target_compile_definitions(miner PRIVATE SERVES_ITSELF)
foreach(game traced_steps miner_plugin miner)
  target_compile_options(${game} PRIVATE -O2 -g)
endforeach()
# Its calls of libraries then take another form than those of the other games.
target_compile_options(traced_steps PRIVATE -fno-plt)
replay_tests(trace traced_steps replay_hosts replay_colony c_world)
add_dependencies(trace_tests replay faulty-game colony_plugin miner_plugin miner)
target_compile_definitions(trace_tests PRIVATE ${replay_locations}
  FAULTY_GAME="$<TARGET_FILE:faulty-game>" COLONY_PLUGIN="$<TARGET_FILE:colony_plugin>"
  C_LIBRARY="$<TARGET_FILE:replay_c>"
  MINER_PLUGIN="$<TARGET_FILE:miner_plugin>" MINER_PROGRAM="$<TARGET_FILE:miner>")
replay_tests(blame replay_blame)
add_dependencies(blame_tests replay)

# Games that are built against the package need its flags, such as a sanitizer's.
foreach(name fetch_content own_loop rollback library c_plugin python pkg_config cpack manual)
  add_test(NAME package.${name} COMMAND
    ${CMAKE_CURRENT_SOURCE_DIR}/package/${name}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(package.${name} PROPERTIES
    LABELS package TIMEOUT 900 ENVIRONMENT "CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
set(tutorials cpp)
# An interpreter cannot load a library that was built with the sanitizers.
if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  list(APPEND tutorials python)
endif()
foreach(language ${tutorials})
  add_test(NAME package.tutorial.${language} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/tutorial.sh
           ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${language})
  set_tests_properties(package.tutorial.${language} PROPERTIES
    LABELS package TIMEOUT 900 ENVIRONMENT "CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
# The longest goes first.
set_tests_properties(package.fetch_content PROPERTIES COST 100)
# Those tests compile these themselves. This is for the compile commands that clang-tidy needs.
add_library(example_schemas OBJECT)
replay_schemas(example_schemas ../tools/examples/own_loop/lander.capnp)
file(GLOB games CONFIGURE_DEPENDS ../tools/examples/*/*.c ../tools/examples/*/*.cpp
     package/library/*.cpp package/games/*.c package/games/*.cpp hosts/games/*.c debug/*.c
     debug/forge.cpp blame/programs/*.c)
add_library(example_games OBJECT EXCLUDE_FROM_ALL ${games})
target_link_libraries(example_games PRIVATE replay::headers example_schemas GTest::gtest)

replay_tests(compatibility)
add_library(sums MODULE compatibility/sums.c)
target_link_libraries(sums PRIVATE replay::headers)
add_dependencies(compatibility_tests replay sums)
target_compile_definitions(compatibility_tests PRIVATE SUMS_PLUGIN="$<TARGET_FILE:sums>")

replay_tests(docs)
add_dependencies(docs_tests replay faulty-game)

add_test(NAME bench.Runs COMMAND replay-bench --quick)
# Nestopia leaks a buffer, and the benchmark unloads it before the leak checker can name it.
set_tests_properties(bench.Runs PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
# Debian's Python, since another on the PATH would not see Debian's modules.
add_test(NAME formats.PythonReader
         COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/formats/read_rply_test.py
                 $<TARGET_FILE:replay>)
add_test(NAME cli.Pinned COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/cli/pinned_test.py
                                 $<TARGET_FILE:faulty-game>)
add_test(NAME cli.RealGames
         COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/cli/real_games_test.py
                 $<TARGET_FILE:replay> ${REPLAY_CORPUS} ${PROJECT_SOURCE_DIR}/build-node/node_modules)
set_tests_properties(cli.RealGames PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 COST 90)
# An interpreter cannot load a library that was built with the sanitizers.
if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  foreach(name recording safety serving installing tables values objects arrays random_states served_history
               tracing lua_tracing stacks triage crashes report)
    add_test(NAME bindings.python.${name}
             COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/bindings/python/${name}_test.py)
    set_tests_properties(bindings.python.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
      "REPLAY_PROGRAM=$<TARGET_FILE:replay>;REPLAY_LIBRARY=$<TARGET_FILE:replay_c>")
  endforeach()
  # It builds the project once more. With this build's options, ccache has all of that.
  set_property(TEST bindings.python.installing APPEND PROPERTY ENVIRONMENT
    "CMAKE_ARGS=-DREPLAY_BUILD_TESTS=ON -DREPLAY_WARNINGS_AS_ERRORS=${REPLAY_WARNINGS_AS_ERRORS}")
  set_tests_properties(bindings.python.installing PROPERTIES TIMEOUT 3600 COST 100)
  add_executable(kiln-game debug/kiln.cpp)
  target_compile_definitions(kiln-game PRIVATE HAS_MAIN)
  target_link_libraries(kiln-game PRIVATE replay_cli)
  add_library(kiln_plugin MODULE debug/kiln.cpp)
  target_link_libraries(kiln_plugin PRIVATE replay::replay)
  set_source_files_properties(debug/kiln.cpp PROPERTIES COMPILE_OPTIONS -g)
  add_test(NAME debug.Debuggers COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/debug/debug_test.py
           $<TARGET_FILE:replay> $<TARGET_FILE:replay_c> $<TARGET_FILE:kiln-game> $<TARGET_FILE:kiln_plugin>)
  set_tests_properties(debug.Debuggers PROPERTIES TIMEOUT 900)
  set(binding_languages c python csharp lua)
  foreach(name csharp.binding csharp.example lua.binding lua.example)
    string(REPLACE . / script ${name})
    add_test(NAME bindings.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bindings/${script}.sh
             ${PROJECT_SOURCE_DIR} $<TARGET_FILE:replay> $<TARGET_FILE:replay_c>)
    set_tests_properties(bindings.${name} PROPERTIES TIMEOUT 600)
  endforeach()
endif()
if(NOT CMAKE_CROSSCOMPILING)
  foreach(name ${binding_languages} godot)
    add_test(NAME bindings.cases.${name} COMMAND /usr/bin/python3 -B
             ${CMAKE_CURRENT_SOURCE_DIR}/bindings/cases_test.py $<TARGET_FILE:replay> $<TARGET_FILE:replay_c> ${name})
    set_tests_properties(bindings.cases.${name} PROPERTIES TIMEOUT 600)
  endforeach()
  foreach(name Example Values Recording Notes Reading)
    add_test(NAME bindings.godot.${name} COMMAND /usr/bin/python3 -B
             ${CMAKE_CURRENT_SOURCE_DIR}/bindings/godot/godot_test.py $<TARGET_FILE:replay> ${name})
    set_tests_properties(bindings.godot.${name} PROPERTIES TIMEOUT 600)
  endforeach()
endif()
add_test(NAME gameplay.ModelsIncludeNoClockIoThreadOrView
         COMMAND ${PROJECT_SOURCE_DIR}/tools/check-model-includes)
