set(formats ${PROJECT_SOURCE_DIR}/formats)

replay_layer(core src/core PRIVATE simdjson::simdjson)
replay_schemas(replay_core ${formats}/replay.capnp)
replay_layer(os src/os USES replay_core)
replay_layer(container src/container USES replay_os PRIVATE PkgConfig::zstd PkgConfig::xxhash)
replay_layer(sim src/sim USES replay_container)
replay_layer(edit src/edit USES replay_sim)
replay_layer(convert src/convert USES replay_container)
target_link_libraries(replay_convert PRIVATE CapnProto::capnpc)
set_source_files_properties(src/convert/schema_file.cpp PROPERTIES
  COMPILE_DEFINITIONS CAPNP_INCLUDE_FOLDER="${CAPNP_INCLUDE_DIRECTORY}")
replay_layer(check src/check USES replay_edit replay_convert)
replay_layer(gameplay gameplay USES replay_core)
