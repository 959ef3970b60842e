set(formats ${PROJECT_SOURCE_DIR}/formats)

replay_layer(core src/core PRIVATE simdjson::simdjson)
replay_schemas(replay_core ${formats}/replay.capnp)
