set(formats ${PROJECT_SOURCE_DIR}/formats)

replay_layer(core src/core PRIVATE simdjson::simdjson)
replay_schemas(replay_core ${formats}/replay.capnp)
replay_layer(os src/os USES replay_core)
replay_layer(container src/container USES replay_os PRIVATE PkgConfig::zstd PkgConfig::xxhash)
replay_layer(sim src/sim USES replay_container)
replay_layer(convert src/convert USES replay_container)
replay_layer(gameplay gameplay USES replay_core)
