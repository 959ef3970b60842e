# replay_layer(<name> <folder> [USES <target>...] [PRIVATE <target>...])
#
# Builds every source below <folder> as replay_<name>, but those in another system's folder, posix/
# or windows/. Its headers are included as "<name>/file.h" through a folder that forwards to them
# alone, so a layer can include just the layers that it names in USES.
function(replay_layer name folder)
  cmake_parse_arguments(arg "" "" "USES;PRIVATE" ${ARGN})
  get_filename_component(folder ${folder} ABSOLUTE)
  set(headers ${replay_BINARY_DIR}/headers/${name})
  replay_forward_headers(${folder} ${headers}/${name})
  replay_sources(sources ${folder} "(^|/)main\\.cpp$")

  add_library(replay_${name} STATIC ${sources})
  add_library(replay::${name} ALIAS replay_${name})
  target_compile_features(replay_${name} PUBLIC cxx_std_20)
  target_include_directories(replay_${name} PUBLIC
    $<BUILD_INTERFACE:${replay_SOURCE_DIR}/libreplay/include> $<BUILD_INTERFACE:${headers}>)
  target_link_libraries(replay_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt ${arg_PRIVATE})
  target_precompile_headers(replay_${name} REUSE_FROM ${replay_precompiled})
  # A unity build is quickest from nothing. Developers and clang-tidy need each file on its own, and
  # the release archives are built the way that the tests are.
  if(NOT REPLAY_BUILD_TESTS AND NOT REPLAY_LIBRARY_SOURCES)
    set_target_properties(replay_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# replay_sources(<variable> <folder> <regex>): the sources below <folder> that are for this system,
# but those whose path below it matches <regex>.
function(replay_sources variable folder excluded)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cpp)
  set(other_system windows)
  if(WIN32)
    set(other_system posix)
  endif()
  list(FILTER sources EXCLUDE REGEX "${excluded}|(^|/)${other_system}/")
  list(TRANSFORM sources PREPEND ${folder}/)
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Writes a header below <to> that includes each one below <from>. A symbolic link would be simpler,
# but Windows lets few users make one.
function(replay_forward_headers from to)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*.h)
  foreach(name IN LISTS names)
    # Relative, so that checkouts in different folders share ccache's results.
    get_filename_component(parent ${to}/${name} DIRECTORY)
    file(RELATIVE_PATH header ${parent} ${from}/${name})
    file(CONFIGURE OUTPUT ${to}/${name} CONTENT "#include \"${header}\"\n" @ONLY)
  endforeach()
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
