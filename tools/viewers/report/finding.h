#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "blame/lead.h"
#include "core/json_writer.h"
#include "edit/pair_diff.h"
#include "replay/verify.h"

namespace replay::report {

/// What the page says first: whether all is well and, if not, where it goes wrong.
struct Finding {
  enum class Tone { Good, Unknown, Bad };

  struct Table {
    /// What its rows are. Fields and suspects have a path in the state.
    enum class Sort { Fields, Suspects, Commands, Other };

    Sort sort = Sort::Other;
    std::string title;
    FieldDifferences rows;
    std::optional<Tick> tick;  ///< The tick that it is about.
  };

  /// Files of a match that agree.
  struct Group {
    std::string label;
    std::string verdict;                            ///< Where and how it parts from the others.
    std::vector<std::array<std::string, 2>> files;  ///< Each one's name, and what was compared.
  };

  Tone tone = Tone::Unknown;
  std::string headline;
  std::vector<std::string> remarks;
  std::optional<Tick> tick;  ///< Where it first goes wrong.
  bool endsGame = false;     ///< The game crashed or hung in that tick.
  /// The two sides, if there are two.
  std::optional<std::array<std::string, 2>> labels;
  std::vector<Group> groups;
  std::vector<ShownCommand> commandsAtTick;
  std::vector<Table> tables;
  std::vector<Lead> leads;
  Stack stack;                   ///< Where the game crashed or hung.
  std::vector<std::string> log;  ///< What it printed last.
  std::string reproduce;         ///< A command line.

  /// The ticks that a reader will want to look at closely.
  [[nodiscard]] std::vector<Tick> ticks() const;
  /// The fields of the state that it names.
  [[nodiscard]] std::vector<std::string> paths() const;
};

Finding findingOf(const CheckResult& verification, Message::Wording wording);
Finding findingOf(const PairDiff& diff);
/// Adds the tables of `diff`, its tick, and the remarks on its hashes.
void addDifferences(Finding& finding, const PairDiff& diff);

void writeFinding(JsonWriter& out, const Finding& finding);

}  // namespace replay::report
