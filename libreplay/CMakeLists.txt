set(formats ${PROJECT_SOURCE_DIR}/formats)

replay_layer(core src/core PRIVATE simdjson::simdjson)
replay_schemas(replay_core ${formats}/replay.capnp)
replay_layer(os src/os USES replay_core PRIVATE ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(replay_os PRIVATE shell32 shlwapi ws2_32)
endif()
replay_layer(container src/container USES replay_core PRIVATE PkgConfig::zstd PkgConfig::xxhash Threads::Threads)
replay_layer(sim src/sim USES replay_container replay_os)
set_source_files_properties(src/sim/system_notes.cpp PROPERTIES
  COMPILE_DEFINITIONS REPLAY_VERSION="${PROJECT_VERSION}")
replay_layer(fields src/fields USES replay_core PRIVATE PkgConfig::xxhash)
replay_layer(abi src/abi USES replay_fields replay_container replay_os PRIVATE PkgConfig::xxhash)
if(REPLAY_XXHASH_DISPATCHES)
  target_compile_definitions(replay_abi PRIVATE HAS_XXHASH_DISPATCH)
endif()
replay_layer(trace src/trace USES replay_sim replay_abi PRIVATE ${CMAKE_DL_LIBS})
replay_layer(edit src/edit USES replay_sim)
replay_layer(verify src/verify USES replay_edit replay_abi replay_trace)

# What a game links: replay::replay from C++, replay::c from any other language, and
# replay::headers for a plug-in in C.
add_library(replay_replay INTERFACE)
target_link_libraries(replay_replay INTERFACE replay_verify)
add_library(replay_headers INTERFACE)
file(GLOB_RECURSE c_sources CONFIGURE_DEPENDS src/c/*.cpp)
add_library(replay_c SHARED ${c_sources})
target_link_libraries(replay_c PUBLIC replay_headers PRIVATE $<BUILD_INTERFACE:replay_verify> $<BUILD_INTERFACE:fmt::fmt>)
# What replay_declarations returns: replay.h without comments, directives and inline functions.
file(READ include/replay/replay.h declarations)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/replay/replay.h)
foreach(part "/\\*([^*]|\\*+[^*/])*\\*+/" "#ifdef __cplusplus[^#]*" "#[^\n]*" "static inline[^}]*}")
  string(REGEX REPLACE "${part}" "" declarations "${declarations}")
endforeach()
file(CONFIGURE OUTPUT ${replay_BINARY_DIR}/generated/replay_c/declarations.inc
     CONTENT "R\"c(@declarations@)c\"\n" @ONLY)
target_include_directories(replay_c SYSTEM PRIVATE ${replay_BINARY_DIR}/generated/replay_c)
target_include_directories(replay_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
if(WIN32)
  set_target_properties(replay_c PROPERTIES PREFIX "")
elseif(NOT APPLE)
  target_link_options(replay_c PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/c/exports.map)
endif()
set_target_properties(replay_c PROPERTIES SOVERSION 1 DEFINE_SYMBOL REPLAY_BUILDING_C_LIBRARY)
foreach(name replay headers c)
  add_library(replay::${name} ALIAS replay_${name})
endforeach()

if(NOT REPLAY_BUILD_PROGRAM)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

replay_layer(symbols src/symbols USES replay_os PRIVATE PkgConfig::zlib)
if(NOT WIN32)
  # libdw is loaded when it is first needed, so only its headers are used here. They serve any
  # system, and are copied because the rest of /usr/include would hide a cross-compiler's own.
  find_path(LIBDW_INCLUDE_DIR elfutils/libdw.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(libdw_headers ${replay_BINARY_DIR}/generated/libdw)
  foreach(header dwarf.h gelf.h libelf.h elfutils/libdw.h elfutils/libdwelf.h)
    configure_file(${LIBDW_INCLUDE_DIR}/${header} ${libdw_headers}/${header} COPYONLY)
  endforeach()
  target_include_directories(replay_symbols SYSTEM PRIVATE ${libdw_headers})
endif()
replay_layer(hosts src/hosts USES replay_sim replay_abi replay_trace replay_symbols
             PRIVATE replay_convert PkgConfig::md PkgConfig::xxhash)
replay_schemas(replay_hosts ${formats}/libretro.capnp)
target_include_directories(replay_hosts SYSTEM PRIVATE ${LIBRETRO_INCLUDE_DIR})
if(NOT REPLAY_LIBRARY_ARCHITECTURE)
  set(REPLAY_LIBRARY_ARCHITECTURE ${CMAKE_LIBRARY_ARCHITECTURE})
endif()
target_compile_definitions(replay_hosts PRIVATE
  LIBRARY_ARCHITECTURE="${REPLAY_LIBRARY_ARCHITECTURE}")
replay_layer(convert src/convert USES replay_edit)
replay_schemas(replay_convert ${formats}/fm2.capnp ${formats}/lmp.capnp ${formats}/w3g.capnp)
target_link_libraries(replay_convert PRIVATE CapnProto::capnpc PkgConfig::utf8proc PkgConfig::zip
                      PkgConfig::zlib)
set_source_files_properties(src/convert/schema_file.cpp PROPERTIES
  COMPILE_DEFINITIONS CAPNP_INCLUDE_FOLDER="${CAPNP_INCLUDE_DIRECTORY}")
target_link_libraries(replay_c PRIVATE $<BUILD_INTERFACE:replay_convert>)
set_source_files_properties(src/c/replay_file.cpp src/c/table.cpp PROPERTIES
  COMPILE_DEFINITIONS READS_EVERY_FORMAT)
replay_layer(record src/record USES replay_hosts replay_convert)
replay_layer(search src/search USES replay_verify replay_record)
replay_layer(migrate src/migrate USES replay_verify)
replay_layer(blame src/blame USES replay_verify replay_symbols)
replay_layer(jobs src/jobs USES replay_verify replay_convert replay_hosts)
replay_layer(suite src/suite USES replay_verify replay_convert replay_hosts
             PRIVATE $<BUILD_INTERFACE:toml_headers>)
replay_layer(ops src/ops USES replay_jobs replay_suite replay_search replay_migrate replay_blame)
file(READ src/ops/debug/gdb_script.py gdb_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/ops/debug/gdb_script.py)
file(CONFIGURE OUTPUT ${replay_BINARY_DIR}/generated/replay_ops/gdb_script.inc
     CONTENT "R\"py(@gdb_script@)py\"\n" @ONLY)
target_include_directories(replay_ops SYSTEM PRIVATE ${replay_BINARY_DIR}/generated/replay_ops)
replay_layer(gameplay gameplay USES replay_core)
replay_layer(colony colony USES replay_gameplay)
# `replay blame` and `replay debug` then show the bundled game's lines.
target_compile_options(replay_gameplay PRIVATE -g1)
target_compile_options(replay_colony PRIVATE -g1)
replay_schemas(replay_colony ${formats}/colony.capnp)
file(READ colony/rules.json colony_rules)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS colony/rules.json)
file(CONFIGURE OUTPUT ${replay_BINARY_DIR}/generated/replay_colony/rules.json.inc
     CONTENT "R\"json(@colony_rules@)json\"\n" @ONLY)
