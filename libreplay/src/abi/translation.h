#pragma once

// Between the C structs of replay.h and the library's own.

#include "replay/model.h"
#include "replay/replay.h"

namespace replay {

inline std::string textOf(const char* text) { return text != nullptr ? text : ""; }
inline Bytes bytesOf(const void* data, std::size_t size) {
  return {static_cast<const std::uint8_t*>(data), size};
}

/// Throws Error (Unsupported), saying that `who` has another version.
void requireAbiVersion(std::uint32_t version, const std::string& who);

/// These throw Error (BadInput) for a schema that they cannot read. `field` is for that message.
Schema schemaFrom(const char* field, const std::string& text);
ModelInfo fromC(const replay_info& info);

/// Owns what a replay_info points to.
class InfoForC {
 public:
  /// The result lasts until the next call.
  replay_info operator()(ModelInfo info);

 private:
  ModelInfo info_;
  std::string commandSchema_;
  std::string stateSchema_;
};

/// Owns the list that a replay_tick points to.
class TickForC {
 public:
  explicit TickForC(const Schema& commandSchema)
      : isJson_(commandSchema.encoding() == Schema::Encoding::Json) {}

  /// The result lasts until the next call, and no longer than `input`.
  const replay_tick* operator()(const StepInput& input) {
    tick_ = {input.tick.value, input.microseconds ? std::int64_t{*input.microseconds} : -1};
    if (!input.commands.empty()) listCommands(input);
    return &tick_;
  }

 private:
  void listCommands(const StepInput& input);

  bool isJson_;
  replay_tick tick_{};
  std::vector<replay_command> commands_;
  std::string texts_;
};

}  // namespace replay
