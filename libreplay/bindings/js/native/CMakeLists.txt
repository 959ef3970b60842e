# The C library as WebAssembly. tools/package/dist/build-js runs this. The modules are linked from the
# same objects, so that a page loads only what it uses:
#   recorder  writes a journal
#   flight    does the same, and can drop old ticks
#   packer    packs a journal
#   player    reads, verifies and serves
cmake_minimum_required(VERSION 3.21)
project(libreplay_js LANGUAGES C CXX)

get_filename_component(root ../../../.. ABSOLUTE)
set(src ${root}/libreplay/src)
set(from ${root}/build-sources)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(PROJECT_SOURCE_DIR ${root})
include(${root}/tools/scripts/ccache.cmake)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# In C++20, Clang finds these two comparisons of Cap'n Proto's to be ambiguous.
file(READ ${from}/capnproto/src/capnp/blob.h blob)
string(REGEX REPLACE "return a (.=) b.asString\\(\\);" "return b.asString() \\1 kj::StringPtr(a);" blob "${blob}")
file(GLOB headers ${from}/capnproto/src/capnp/*.h)
list(FILTER headers EXCLUDE REGEX /blob.h)
file(COPY ${headers} DESTINATION ${generated}/capnp)
file(CONFIGURE OUTPUT ${generated}/capnp/blob.h CONTENT "@blob@" @ONLY)
file(CONFIGURE OUTPUT ${generated}/declarations.inc CONTENT "\"\"\n")
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND capnp compile --src-prefix=${root}/formats -oc++:${generated} ${root}/formats/replay.capnp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/formats/replay.capnp)

include_directories(${src} ${root}/libreplay/include)
include_directories(SYSTEM ${generated} ${from}/capnproto/src ${from}/fmtlib/include
                    ${from}/simdjson/singleheader ${from}/libzstd/lib ${from}/xxhash)
add_compile_options(-Oz -flto -ffp-contract=off -fvisibility=hidden -ffile-prefix-map=${root}/=)
# Without the separator, fmt would link all of the C++ locales.
add_compile_definitions(NDEBUG "FMT_STATIC_THOUSANDS_SEPARATOR=','" FMT_USE_LONG_DOUBLE=0
                        FMT_USE_INT128=0 FMT_USE_FLOAT128=0)

# replay_objects(<name> <pattern>...): compiles these files as one unit, for both modules.
function(replay_objects name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(REMOVE_ITEM sources ${taken})
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
  set(taken ${taken} ${sources} PARENT_SCOPE)
endfunction()

function(replay_layer name)
  replay_objects(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -Wno-c++11-narrowing -ferror-limit=0
                         "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/prelude.h")
  set(objects ${objects} PARENT_SCOPE)
  set(taken ${taken} PARENT_SCOPE)
endfunction()

# A game in JavaScript has no use for these.
set(taken ${src}/abi/field_codec.cpp ${src}/c/serve.cpp ${src}/c/fields.cpp ${src}/c/table.cpp)
# Each tick's history runs through these, so they are compiled for speed.
replay_layer(history ${src}/container/byte_patch.cpp ${src}/container/packed_pa*.cpp)
target_compile_options(history PRIVATE -Os)
replay_layer(container ${src}/container/*.cpp)
replay_layer(core ${src}/core/*.cpp ${generated}/replay.capnp.c++)
replay_layer(sim ${src}/sim/*.cpp)
replay_layer(verify ${src}/verify/*.cpp)
replay_layer(edit ${src}/edit/*.cpp)
replay_layer(abi ${src}/abi/*.cpp)
replay_layer(c ${src}/c/*.cpp)
set(os atomic_output file live_file machine_paths system_module windows/fatal_signals)
list(TRANSFORM os REPLACE ".+" ${src}/os/\\0.cpp)
replay_layer(binding exports.cpp numbers.cpp system.cpp ${os})
file(STRINGS ${root}/CMakeLists.txt project REGEX "^project")
string(REGEX MATCH "[0-9.]+" version "${project}")
target_compile_definitions(sim PRIVATE REPLAY_VERSION="${version}")

set(capnp ${from}/capnproto/src/capnp)
set(kj array common debug encoding exception memory mutex source-location string table
       units)
list(TRANSFORM kj REPLACE ".+" ${from}/capnproto/src/kj/\\0.c++)
set(zstd ${from}/libzstd/lib)
replay_objects(libraries ${kj} ${capnp}/arena.c++ ${capnp}/blob.c++ ${capnp}/layout.c++
  ${capnp}/message.c++ ${capnp}/schema.c++ ${capnp}/serialize.c++ 
  ${from}/fmtlib/src/format.cc ${from}/simdjson/singleheader/simdjson.cpp ${from}/xxhash/xxhash.c
  ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.c)
set_target_properties(libraries PROPERTIES UNITY_BUILD OFF CXX_STANDARD 17)
target_compile_options(libraries PRIVATE -w)
target_include_directories(libraries BEFORE PRIVATE ${from}/capnproto/src)
target_compile_definitions(libraries PRIVATE ZSTD_DISABLE_ASM ZSTD_NO_INLINE ZSTD_TRACE=0
  DYNAMIC_BMI2=0 HUF_FORCE_DECOMPRESS_X1 ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT)
set_source_files_properties(${from}/xxhash/xxhash.c PROPERTIES COMPILE_OPTIONS -O2)

# replay_module(<name> <exported function>...)
function(replay_module name)
  list(JOIN ARGN " " exports)
  add_custom_command(OUTPUT ${name}.wasm DEPENDS ${objects} link unreachable.txt
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/link ${name}
            "__wasm_call_ctors malloc free replay_last_error ${exports}" ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${name}.wasm)
endfunction()

set(plugin replay_hash_state js_plugin js_set_call js_print)
set(reader open_limited header tick_count next seek is_complete details command_json view_json
  crash)
list(TRANSFORM reader PREPEND replay_reader_)
replay_module(player ${plugin} ${reader} replay_verify_limited replay_referee
  js_serve js_answer)
replay_module(packer js_repack js_pack_whole_ticks)

add_library(late_packing OBJECT late_packing.cpp)
list(PREPEND objects $<TARGET_OBJECTS:late_packing>)
set(recorder start add step mark attach rewind confirm ticks_left_out report_desync note_crash
             finish close)
list(TRANSFORM recorder PREPEND replay_recorder_)
replay_module(recorder ${plugin} ${recorder} js_writer)
replay_module(flight ${plugin} ${recorder} js_writer)
