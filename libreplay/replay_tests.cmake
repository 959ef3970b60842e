# replay_add_tests(<folder> [PROGRAM <target or path>] [PREFIX <text>] [ARGS <option>...])
#
# Makes each replay below <folder> a test that runs `replay verify`, with ARGS such as
# `--model $<TARGET_FILE:game>`. The next build notices a replay that was added or removed. A test
# is named <PREFIX><path below the folder>, and has the label `replay`. PREFIX defaults to the
# folder's name and a slash, and PROGRAM to `replay`. Each test uses the nearest replay.toml above
# its replay, unless ARGS has --suite or --no-suite.
function(replay_add_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROGRAM;PREFIX" "ARGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "replay_add_tests: put ARGS before ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_filename_component(folder "${folder}" ABSOLUTE)
  if(NOT DEFINED arg_PREFIX)
    get_filename_component(name "${folder}" NAME)
    set(arg_PREFIX "${name}/")
  endif()
  if(NOT DEFINED arg_PROGRAM AND TARGET replay::program)
    set(arg_PROGRAM replay::program)
  elseif(NOT DEFINED arg_PROGRAM)
    set(arg_PROGRAM replay)
  endif()

  file(GLOB_RECURSE replays CONFIGURE_DEPENDS RELATIVE "${folder}"
       "${folder}/*.rply" "${folder}/*.jsonl")
  if(NOT replays)
    message(FATAL_ERROR "replay_add_tests: ${folder} holds no .rply or .jsonl; check the path")
  endif()
  # These make the next build notice a suite that was added.
  file(GLOB_RECURSE suites CONFIGURE_DEPENDS "${folder}/replay.toml")
  file(GLOB suites CONFIGURE_DEPENDS "${folder}/../replay.toml" "${CMAKE_SOURCE_DIR}/replay.toml")
  foreach(replay IN LISTS replays)
    set(suite_args)
    set(working_folder "${CMAKE_CURRENT_BINARY_DIR}")
    if(NOT arg_ARGS MATCHES "(^|;)--(no-)?suite(=|;|$)")
      _replay_find_suite("${folder}/${replay}" suite_folder)
      string(FIND "${suite_folder}/" "${CMAKE_SOURCE_DIR}/" in_source)
      string(FIND "${working_folder}/" "${suite_folder}/" above_build)
      if(suite_folder AND in_source EQUAL 0)
        set(suite_args --suite "${suite_folder}/replay.toml")
      elseif(suite_folder AND NOT above_build EQUAL 0)
        # Naming a file outside the project, or running in its folder, would vouch for it whoever
        # owns it.
        set(working_folder "${CMAKE_SOURCE_DIR}")
      endif()
    endif()
    add_test(NAME "${arg_PREFIX}${replay}" WORKING_DIRECTORY "${working_folder}"
             COMMAND "${arg_PROGRAM}" verify "${folder}/${replay}" ${suite_args} ${arg_ARGS})
    set_tests_properties("${arg_PREFIX}${replay}" PROPERTIES LABELS replay)
  endforeach()
endfunction()

# Sets <result> to the nearest folder above <path> that has a replay.toml, or to nothing.
function(_replay_find_suite path result)
  get_filename_component(above "${path}" DIRECTORY)
  while(NOT above STREQUAL path AND NOT EXISTS "${above}/replay.toml")
    set(path "${above}")
    get_filename_component(above "${path}" DIRECTORY)
  endwhile()
  if(NOT EXISTS "${above}/replay.toml")
    set(above "")
  endif()
  set(${result} "${above}" PARENT_SCOPE)
endfunction()
