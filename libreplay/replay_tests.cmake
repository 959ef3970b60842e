# replay_add_tests(<folder> [PROGRAM <target or path>] [PREFIX <text>] [ARGS <option>...])
#
# Makes each replay below <folder> a test that runs `replay verify`, with ARGS such as
# `--model $<TARGET_FILE:game>`. The next build notices a replay that was added or removed. A test
# is named <PREFIX><path below the folder>, and has the label `replay`. PREFIX defaults to the
# folder's name and a slash, and PROGRAM to `replay`.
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
  foreach(replay IN LISTS replays)
    add_test(NAME "${arg_PREFIX}${replay}"
             COMMAND "${arg_PROGRAM}" verify "${folder}/${replay}" ${arg_ARGS})
    set_tests_properties("${arg_PREFIX}${replay}" PROPERTIES LABELS replay)
  endforeach()
endfunction()
