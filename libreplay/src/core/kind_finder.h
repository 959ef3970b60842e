#pragma once

#include <string_view>

#include "core/json.h"
#include "core/type_table.h"

namespace replay {

/// Schema::kindOf() for many commands: it allocates nothing for each.
class KindFinder {
 public:
  explicit KindFinder(Schema schema) : schema_(std::move(schema)) {}

  /// The result lasts until the next call, and no longer than `payload`.
  std::string_view operator()(Bytes payload);
  /// For a JSON command that has been parsed already. The result borrows from it.
  [[nodiscard]] std::string_view ofParsed(const Json& command) const;

 private:
  Schema schema_;
  JsonDocument json_;
};

/// Every kind that a command can have, unless it is JSON. The result borrows from `schema`.
std::vector<std::string_view> kindsOf(const Schema& schema);

/// Whether commands of this kind are taken to be what a player said.
bool isChatKind(std::string_view kind);

}  // namespace replay
