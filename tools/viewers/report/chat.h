#pragma once

#include "core/json.h"
#include "core/json_writer.h"
#include "replay/schema.h"

namespace replay::report {

/// Collects what the players said, as lines of a tick, a name and a text.
class Chat {
 public:
  explicit Chat(Schema commandSchema) : schema_(std::move(commandSchema)) {}

  /// Takes a command whose kind is a chat kind.
  void add(Tick tick, std::string_view source, Bytes payload);
  /// Writes null if nothing was said.
  void write(JsonWriter& out) const;

 private:
  Schema schema_;
  JsonDocument document_;
  std::vector<std::string> lines_;  // As JSON.
  std::int64_t count_ = 0;
};

}  // namespace replay::report
