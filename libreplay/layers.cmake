# replay_layer(<name> <folder> [USES <target>...] [PRIVATE <target>...])
#
# Builds every source below <folder> as replay_<name>. Its headers are included as
# "<name>/file.h" through a folder that holds only that one link, so a layer can include just the
# layers that it names in USES.
function(replay_layer name folder)
  cmake_parse_arguments(arg "" "" "USES;PRIVATE" ${ARGN})
  get_filename_component(folder ${folder} ABSOLUTE)
  set(links ${replay_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${links})
  file(CREATE_LINK ${folder} ${links}/${name} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

  add_library(replay_${name} STATIC ${sources})
  add_library(replay::${name} ALIAS replay_${name})
  target_compile_features(replay_${name} PUBLIC cxx_std_20)
  target_include_directories(replay_${name} PUBLIC
    $<BUILD_INTERFACE:${replay_SOURCE_DIR}/libreplay/include> $<BUILD_INTERFACE:${links}>)
  target_link_libraries(replay_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt ${arg_PRIVATE})
  target_precompile_headers(replay_${name} REUSE_FROM ${replay_precompiled})
endfunction()

# replay_precompile(<target> <header>...)
#
# Compiles the headers that nearly every file needs just once, which saves a third of the build.
# The layers that follow use them.
function(replay_precompile target)
  file(CONFIGURE OUTPUT ${replay_BINARY_DIR}/generated/empty.cpp CONTENT "")
  add_library(${target} OBJECT ${replay_BINARY_DIR}/generated/empty.cpp)
  target_link_libraries(${target} PRIVATE fmt::fmt CapnProto::capnp)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <functional> <map>
    <memory> <optional> <span> <stdexcept> <string> <vector> <fmt/format.h> ${ARGN})
  set(replay_precompiled ${target} PARENT_SCOPE)
endfunction()
# A file with flags of its own includes the headers' text instead, with no warning.
set(CMAKE_PCH_WARN_INVALID OFF)

# replay_schemas(<target> <file.capnp>...)
#
# Compiles schemas into <target>. Their headers are included as "name.capnp.h".
function(replay_schemas target)
  set(output ${replay_BINARY_DIR}/generated/${target})
  file(MAKE_DIRECTORY ${output})
  foreach(schema IN LISTS ARGN)
    get_filename_component(schema ${schema} ABSOLUTE)
    get_filename_component(CAPNPC_SRC_PREFIX ${schema} DIRECTORY)
    set(CAPNPC_OUTPUT_DIR ${output})
    capnp_generate_cpp(sources headers ${schema})
    target_sources(${target} PRIVATE ${sources} ${headers})
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${output}>)
  target_link_libraries(${target} PUBLIC CapnProto::capnp)
endfunction()
