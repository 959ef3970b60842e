#pragma once

// Chooses the suite and the replays that an operation works on. It runs nothing.

#include "ops/batch/replay_paths.h"
#include "suite/suite.h"

namespace replay {

/// Which replay.toml to use.
struct SuiteChoice {
  /// The file names code to run, so only an operation that exists to run a suite looks for one.
  enum class Lookup {
    InFolders,
    InFoldersForModel,  ///< The operation tests no expectation, so it cannot pass one over.
    OnlyIfNamed,
  };

  Lookup lookup = Lookup::OnlyIfNamed;
  std::string path;  ///< The file or its folder. May be empty.
  bool isLeftOut = false;
};

enum class Quarantined { Included, OnlyIfNamed };

struct ReplaySelection {
  std::optional<Suite> suite;
  std::vector<InputFile> files;

  [[nodiscard]] bool isLean() const { return suite && suite->file().isLean; }
};

/// Throws Error (BadInput) for a fault in the suite, and if it is a stranger's.
std::optional<Suite> findSuite(const SuiteChoice& choice);

/// The replays that `paths` names or, if it names none, those of `suite`, which `choice` gave.
/// Throws Error if there are neither, and if a replay.toml that is not in use has rules for one.
ReplaySelection selectReplays(const ReplayPaths& paths, const ReadOptions& read,
                              const SuiteChoice& choice, std::optional<Suite> suite,
                              Quarantined quarantined, const OnNote& note);

}  // namespace replay
