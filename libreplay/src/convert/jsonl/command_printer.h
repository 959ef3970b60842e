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

 private:
  Schema schema_;
  JsonDocument scratch_;
};

}  // namespace replay
