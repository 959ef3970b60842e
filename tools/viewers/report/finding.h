#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json_writer.h"
#include "replay/verify.h"

namespace replay::report {

/// What the page says first: whether all is well and, if not, where it goes wrong.
struct Finding {
  enum class Tone { Good, Unknown, Bad };

  struct Table {
    std::string title;
    FieldDifferences rows;
  };

  Tone tone = Tone::Unknown;
  std::string headline;
  std::vector<std::string> remarks;
  std::optional<Tick> tick;  ///< The point of divergence or failure.
  std::string headingA = "A";
  std::string headingB = "B";
  std::vector<Table> tables;
};

Finding findingOf(const CheckResult& verification);
Finding findingOf(const ReplayDiff& diff);

void writeFinding(JsonWriter& out, const Finding& finding);

}  // namespace replay::report
