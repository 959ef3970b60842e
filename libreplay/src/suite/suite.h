#pragma once

// A game's replays, model and expectations, as its replay.toml names them. See docs/suite.md.

#include <map>

#include "verify/expectations.h"

namespace replay {

class ReplayFinder;

/// A path from the suite's folder, which may hold `*`, `?` and `**`.
struct Pattern {
  std::string text;
  std::string place;  ///< Such as `replay.toml: line 2`.
};

/// What a replay.toml says. Reading it runs nothing, and opens no other file.
struct SuiteFile {
  static constexpr const char* name = "replay.toml";

  struct Expect {
    std::vector<Pattern> replays;  ///< None stands for all of the suite's.
    std::vector<Expectation> expectations;
  };
  struct Quarantine {
    std::vector<Pattern> replays;
    std::string reason;
    Verdict verdict = Verdict::Diverged;  ///< The only verdict that is excused.
  };

  struct NamedBuild {
    std::string model;  ///< A model, or git:REV.
    std::string place;
  };

  /// The path of the nearest one, in `folder` or above it. An empty `folder` is the current one.
  static std::optional<std::string> find(const std::string& folder = "");
  /// Throws Error (BadInput) with the line of any fault.
  static SuiteFile read(const std::string& path);

  std::string path;
  std::string folder;  ///< Empty for the current one.
  std::string model;
  std::string modelPlace;
  std::string content;
  std::string build;
  std::string baseline;           ///< A model, or git:REV: the build that explains a failure.
  std::optional<double> timeout;  ///< In seconds.
  std::optional<double> startTimeout;
  bool isLean = false;
  bool reusesProcess = false;  ///< Whether one process of the game may play many replays.
  std::vector<Pattern> replays;
  std::vector<Expect> expects;
  std::vector<Quarantine> quarantines;
  std::map<std::string, NamedBuild> builds;  ///< By the version that each records.
};

/// What a suite says about one replay.
struct SuiteEntry {
  std::vector<Expectation> expectations;
  std::string quarantineReason;            ///< Empty if it is not in quarantine.
  std::map<Verdict, std::string> excuses;  ///< The reason for each verdict that is excused.
};

/// A SuiteFile with its patterns matched.
class Suite {
 public:
  /// Throws Error (BadInput) for a pattern that matches nothing.
  explicit Suite(SuiteFile file);

  [[nodiscard]] const SuiteFile& file() const { return file_; }
  /// Each once, as paths from the current folder.
  [[nodiscard]] const std::vector<std::string>& replays() const { return replays_; }
  /// `path` may be spelt in any way. One that the suite does not name has an empty entry.
  [[nodiscard]] SuiteEntry entryOf(const std::string& path) const;
  /// Whether the replay is one of the suite's, or is named in one of its tables.
  [[nodiscard]] bool names(const std::string& path) const;

 private:
  /// The positions of the tables that have one pattern. Many tables may be for the same replays,
  /// so a replay lists its patterns, and not its tables.
  struct Tables {
    std::vector<std::size_t> expects;
    std::vector<std::size_t> quarantines;
  };

  /// Notes the pattern at each replay that it matches, unless it has been met before.
  Tables& tablesWith(const Pattern& pattern, ReplayFinder& finder);

  SuiteFile file_;
  std::vector<std::string> replays_;
  /// By the pattern's text. The empty one is for the tables that name no replays.
  std::map<std::string, Tables> tables_;
  /// The patterns that match each replay, by its path with the links followed.
  std::map<std::string, std::vector<std::string>> patterns_;
};

}  // namespace replay
