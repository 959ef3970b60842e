#pragma once

// One replay's result from a verification, as a line of JSON that can be read back and merged.

#include "core/json.h"
#include "core/json_writer.h"
#include "verify/coverage.h"
#include "verify/expectations.h"

namespace replay {

struct VerifyReport {
  /// Where a replay stands among others, so that a merge can tell if some are missing.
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
  std::optional<Place> place;       ///< A shard's replay has its place in the whole corpus.
  std::optional<Place> placeInRun;  ///< Any other has its place in its run, unless it is alone.
  std::optional<Outcomes> outcomes;
  double seconds = 0;
  /// The reason is empty unless the replay is in quarantine, and passes or has the excused verdict.
  std::string quarantineReason;
};

void writeReport(JsonWriter& out, const VerifyReport& report, Message::Wording wording);
/// Also reads the reports of earlier releases. Throws Error (BadInput).
VerifyReport readReport(const Json& json);

/// Writes a command as the text form has it.
void writeCommand(JsonWriter& out, const ShownCommand& command);
/// Adds the members `expectationsMet` and `brokenExpectations`, if there were any expectations.
void writeExpectations(JsonWriter& out, const Outcomes& outcomes);
/// Adds a member with `rejected` and `commands`.
void writeShare(JsonWriter& out, std::string_view key, Share share);
/// Adds a member with a list of texts, unless that is empty.
void writeTexts(JsonWriter& out, std::string_view key, std::span<const std::string> texts);
void writeNotes(JsonWriter& out, std::span<const Message> notes, Message::Wording wording);
std::vector<std::string> readTexts(const Json& json, std::string_view key);

}  // namespace replay
