#pragma once

#include "core/json.h"
#include "core/json_writer.h"
#include "replay/records.h"

namespace replay {

/// Writes commands as the objects that the text form has on a line each.
class CommandPrinter {
 public:
  explicit CommandPrinter(Schema schema) : schema_(std::move(schema)) {}

  void print(JsonWriter& out, Tick tick, std::string_view source, Bytes payload,
             const std::string* rejection);
  /// Writes only the members that give the source and the payload. `depth` is how many levels down
  /// in its line the command stands.
  void printMembers(JsonWriter& out, std::string_view source, Bytes payload, int depth);

 private:
  Schema schema_;
  JsonDocument scratch_;
};

}  // namespace replay
