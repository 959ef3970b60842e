#pragma once

// One replay's result from `verify`, for people and as JSON, which can be read back.

#include "check/coverage.h"
#include "check/verify.h"
#include "cli/print/finding.h"

namespace replay::cli {

struct VerifyReport {
  /// Where a shard's replay stands in the whole corpus.
  struct Place {
    std::size_t position = 0;
    std::size_t total = 0;
  };

  std::string file;
  Verification result;
  std::string reproduce;  ///< Shell commands; empty where there is none.
  std::string shrink;
  std::optional<Coverage> kinds;
  std::optional<Place> place;
};

/// Without the file's name.
std::string headlineOf(const VerifyReport& report);
/// Indented lines on what led to a failure, and what differs.
std::vector<std::string> evidenceOf(const VerifyReport& report);
/// Indented lines with the commands to run next.
std::vector<std::string> commandsOf(const VerifyReport& report);

void writeReport(JsonWriter& out, const VerifyReport& report);
/// Throws Error (BadInput).
VerifyReport readReport(const Json& json);

}  // namespace replay::cli
