#pragma once

// One replay's result from a verification, as a line of JSON that can be read back and merged.

#include "core/json.h"
#include "core/json_writer.h"
#include "verify/coverage.h"
#include "verify/result.h"

namespace replay {

struct VerifyReport {
  /// Where a shard's replay stands in the whole corpus.
  struct Place {
    std::size_t position = 0;
    std::size_t total = 0;
  };

  std::string file;
  CheckResult result;
  /// The keyframe that the failing run started from, if it did not start from the start.
  std::optional<Tick> fromKeyframe;
  std::string reproduce;  ///< Shell commands; empty where there is none.
  std::string shrink;
  std::optional<Coverage> kinds;
  std::optional<Place> place;
};

void writeReport(JsonWriter& out, const VerifyReport& report);
/// Also reads the reports of earlier releases. Throws Error (BadInput).
VerifyReport readReport(const Json& json);

/// Writes a command as the text form has it.
void writeCommand(JsonWriter& out, const ShownCommand& command);
/// Adds a member with a list of texts, unless that is empty.
void writeTexts(JsonWriter& out, std::string_view key, std::span<const std::string> texts);

}  // namespace replay
